// Pictures to try the app on, painted in the page: several of each scene, and a few copies.
import { seeded } from "../random.js";

const [width, height] = [480, 360];
const eachScene = 7;

const blank = (scale: number) =>
  Object.assign(document.createElement("canvas"), { width: scale * width, height: scale * height });

class Painter {
  readonly canvas = blank(1);
  readonly pen = this.canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
  readonly between: ReturnType<typeof seeded>;
  readonly #tint: number;
  readonly #shade: number;

  constructor(seed: number) {
    this.between = seeded(seed);
    this.#tint = this.between(-24, 24);
    this.#shade = this.between(0.82, 1.12);
  }

  colour(hue: number, saturation: number, light: number, opacity = 1): string {
    return `hsl(${hue + this.#tint} ${saturation}% ${light * this.#shade}% / ${opacity})`;
  }

  wash(top: number, ...colours: string[]): void {
    const gradient = this.pen.createLinearGradient(0, top, 0, height);
    for (const [i, colour] of colours.entries()) gradient.addColorStop(i / (colours.length - 1), colour);
    this.box(0, top, width, height, gradient);
  }

  box(x: number, y: number, w: number, h: number, fill: string | CanvasGradient): void {
    this.pen.fillStyle = fill;
    this.pen.fillRect(x, y, w, h);
  }

  disc(x: number, y: number, radius: number, fill: string): void {
    this.pen.fillStyle = fill;
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  shape(fill: string, ...corners: [number, number][]): void {
    this.pen.fillStyle = fill;
    this.pen.beginPath();
    for (const corner of corners) this.pen.lineTo(...corner);
    this.pen.fill();
  }

  hills(level: number, swing: number, fill: string): void {
    const [phase, length] = [this.between(0, 7), this.between(60, 130)];
    const at = (x: number): [number, number] => [
      x,
      level + swing * (Math.sin(x / length + phase) + 0.3 * Math.sin((2.3 * x) / length + 2 * phase)),
    ];
    this.shape(fill, [width, height], [0, height], ...Array.from({ length: width / 4 + 1 }, (_, i) => at(4 * i)));
  }
}

const times = (n: number, paint: (i: number) => void) => {
  for (let i = 0; i < n; i++) paint(i);
};

const scenes: Record<string, (p: Painter) => void> = {
  Sunset(p) {
    const [horizon, sun] = [p.between(180, 260), p.between(90, 390)];
    p.wash(0, p.colour(268, 48, 34), p.colour(345, 78, 62), p.colour(36, 98, 64), p.colour(48, 100, 75));
    p.disc(sun, horizon - p.between(5, 60), p.between(26, 48), p.colour(48, 100, 86));
    times(7, () =>
      p.box(
        p.between(-60, 440),
        p.between(20, horizon - 50),
        p.between(80, 200),
        p.between(3, 8),
        p.colour(15, 90, 78, 0.35),
      ),
    );
    p.wash(horizon, p.colour(325, 42, 42), p.colour(250, 50, 16));
    times(70, () =>
      p.box(sun + p.between(-70, 40), p.between(horizon, height), p.between(12, 50), 2, p.colour(38, 100, 72, 0.55)),
    );
  },
  Forest(p) {
    p.wash(0, p.colour(150, 35, 88), p.colour(110, 40, 62));
    const top = p.between(120, 190);
    times(4, (row) => {
      const [ground, fill] = [top + 58 * row, p.colour(152, 34 + 6 * row, 60 - 15 * row)];
      p.hills(ground, 10, fill);
      times(16 - 3 * row, () => {
        const [x, size] = [p.between(0, width), p.between(12, 20) + 6 * row];
        times(4, (tier) => {
          const [y, spread] = [ground + 12 - 0.8 * size * tier, size * (1 - tier / 5)];
          p.shape(fill, [x - spread, y], [x + spread, y], [x, y - 1.5 * size]);
        });
      });
    });
  },
  City(p) {
    p.wash(0, p.colour(232, 60, 10), p.colour(250, 48, 34), p.colour(305, 42, 44));
    times(50, () => p.disc(p.between(0, width), p.between(0, 190), p.between(0.4, 1.3), "#fff"));
    p.disc(p.between(50, 430), p.between(35, 80), p.between(12, 22), p.colour(50, 70, 90));
    times(22, (i) => {
      const [x, top, windows] = [p.between(-20, width), p.between(100, 230) + 3 * i, Math.floor(p.between(3, 7))];
      p.box(x, top, 10 * windows + 6, height, p.colour(236, 38, 22 - 0.6 * i));
      times(
        windows * 18,
        (n) =>
          p.between() < 0.4 &&
          p.box(x + 6 + 10 * (n % windows), top + 8 + 14 * Math.floor(n / windows), 4, 7, p.colour(44, 95, 70)),
      );
    });
  },
  Desert(p) {
    p.wash(0, p.colour(204, 72, 60), p.colour(44, 75, 88), p.colour(40, 70, 85));
    p.disc(p.between(50, 430), p.between(40, 90), p.between(16, 28), "#fffdf0");
    const top = p.between(140, 210);
    times(5, (row) => p.hills(top + 38 * row, p.between(12, 26), p.colour(36 - 3 * row, 72, 72 - 8 * row)));
  },
  Meadow(p) {
    const horizon = p.between(60, 130);
    p.wash(0, p.colour(200, 80, 78), "#fff");
    p.hills(horizon, 12, p.colour(100, 42, 52));
    p.hills(horizon + 50, 14, p.colour(108, 48, 38));
    times(110, (i) => {
      const [x, y, size] = [p.between(0, width), horizon + 20 + (i / 110) * (height - horizon), 2 + i / 14];
      const petal = p.between() < 0.7 ? p.colour(356, 82, p.between(50, 64)) : "#fff8ea";
      times(5, (n) =>
        p.disc(x + size * Math.cos(1.257 * n + i), y + size * Math.sin(1.257 * n + i), 0.75 * size, petal),
      );
      p.disc(x, y, 0.55 * size, p.colour(46, 95, 56));
    });
  },
  Peaks(p) {
    p.wash(0, p.colour(214, 70, 48), p.colour(200, 70, 88));
    const shore = p.between(250, 300);
    times(6, (i) => {
      const [x, y, spread] = [p.between(0, width), p.between(50, 120) + 12 * i, p.between(130, 200)];
      const snow = 0.38 * (shore - y);
      p.shape(p.colour(218, 24, 52 - 3 * i), [x - spread, shore], [x, y], [x + spread, shore]);
      p.shape(
        "#f7fbff",
        [x - 0.38 * spread, y + snow],
        [x, y],
        [x + 0.38 * spread, y + snow],
        [x + 18, y + 0.7 * snow],
        [x, y + 1.1 * snow],
        [x - 22, y + 0.75 * snow],
      );
      p.shape(p.colour(225, 45, 20, 0.25), [x, y], [x + spread, shore], [x + 25, shore]);
    });
    p.wash(shore, p.colour(194, 56, 58), p.colour(208, 62, 30));
  },
};

/** toBlob waits for the page to be idle, which can take a second for each picture. */
async function save(canvas: HTMLCanvasElement, name: string, quality = 0.9): Promise<File> {
  const text = atob(canvas.toDataURL("image/jpeg", quality).replace(/^.*,/, ""));
  await new Promise((resolve) => setTimeout(resolve));
  return new File([Uint8Array.from(text, (letter) => letter.charCodeAt(0))], name, {
    type: "image/jpeg",
    lastModified: 0,
  });
}

/** Every other scene also has a copy. */
export const sampleCount = (eachScene + 0.5) * Object.keys(scenes).length;

export async function drawSamples(): Promise<File[]> {
  const files: File[] = [];
  for (let n = 1; n <= eachScene; n++) {
    for (const [i, [scene, paint]] of Object.entries(scenes).entries()) {
      const painter = new Painter(1000 * i + n);
      paint(painter);
      files.push(await save(painter.canvas, `${scene} ${n}`));
      if (n === eachScene && i % 2 === 0) {
        const small = blank(0.5);
        small.getContext("2d")?.drawImage(painter.canvas, 0, 0, small.width, small.height);
        files.push(await save(small, `${scene} ${n}, small copy`, 0.5));
      }
    }
  }
  return files;
}
