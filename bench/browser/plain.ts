/**
 * Gaussian SQFD in plain JavaScript, done with care: flat typed arrays, ⟨X,X⟩ and |f|² kept,
 * four points at a time, and no allocation. It returns the microseconds a pair, and the least distance.
 */
export function timePlain(signatures, sigma) {
  const dims = signatures[0].points[0].length;
  const scale = -1 / (2 * sigma * sigma);
  const product = (a, b) => {
    const { points: p, norms: pn, weights: pw } = a;
    const { points: q, norms: qn, weights: qw } = b;
    let sum = 0;
    for (let i = 0; i < pw.length; i++) {
      let field = 0;
      for (let j = 0; j < qw.length; j += 4) {
        let s0 = 0;
        let s1 = 0;
        let s2 = 0;
        let s3 = 0;
        for (let d = 0, f = i * dims, g = j * dims; d < dims; d++, f++, g++) {
          const x = p[f];
          s0 += x * q[g];
          s1 += x * q[g + dims];
          s2 += x * q[g + 2 * dims];
          s3 += x * q[g + 3 * dims];
        }
        field +=
          qw[j] * Math.exp(scale * (pn[i] + qn[j] - 2 * s0)) +
          qw[j + 1] * Math.exp(scale * (pn[i] + qn[j + 1] - 2 * s1));
        field +=
          qw[j + 2] * Math.exp(scale * (pn[i] + qn[j + 2] - 2 * s2)) +
          qw[j + 3] * Math.exp(scale * (pn[i] + qn[j + 3] - 2 * s3));
      }
      sum += pw[i] * field;
    }
    return sum;
  };
  const [query, ...others] = signatures.map(({ points, weights }) => {
    const n = 4 * Math.ceil(weights.length / 4);
    const flat = {
      points: new Float32Array(n * dims),
      norms: new Float32Array(n),
      weights: new Float32Array(n),
      self: 0,
    };
    flat.points.set(points.flat());
    flat.norms.set(points.map((point) => point.reduce((sum, x) => sum + x * x, 0)));
    flat.weights.set(weights);
    flat.self = product(flat, flat);
    return flat;
  });
  let [best, nearest] = [Infinity, Infinity];
  for (let run = 0; run < 7; run++) {
    const start = performance.now();
    for (const other of others)
      nearest = Math.min(nearest, Math.sqrt(Math.max(0, query.self + other.self - 2 * product(other, query))));
    best = Math.min(best, performance.now() - start);
  }
  return { micros: (1000 * best) / others.length, nearest };
}
