/** Returns a seeded source of numbers from low up to high. */
export function seeded(seed: number): (low?: number, high?: number) => number {
  let state = seed;
  return (low = 0, high = 1) => {
    state = (state + 0x9e3779b9) | 0;
    let x = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    x = Math.imul(x ^ (x >>> 15), 0x735a2d97);
    return low + ((high - low) * ((x ^ (x >>> 15)) >>> 0)) / 2 ** 32;
  };
}
