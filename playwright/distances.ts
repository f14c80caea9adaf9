/**
 * Compares an engine with the CPU's float64, for every kernel and ground distance, on grid and
 * float signatures of uneven sizes. It uses nothing outside itself, so that it can run in any host.
 */
export async function checkEveryKernel(semblance, engine) {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const make = (n, dims, grid) => {
    const weights = Array(n).fill(0);
    for (let i = 0; i < 1000; i++) weights[Math.floor(random() * n)] += grid ? 1 : 1 / 1024;
    const centre = Array.from({ length: dims }, () => 155 * random());
    return {
      points: weights.map(() => centre.map((x) => (grid ? Math.floor(x + 100 * random()) : x / 100 + random() - 1))),
      weights,
    };
  };
  const report = [];
  const sizes = [1, 2, 3, 5, 7, 1, 13, 4, 9, 6];
  for (const [k, kernel] of ["gaussian", "inverse", "minus"].entries()) {
    for (const [g, ground] of ["l2sq", "l2", "l1"].entries()) {
      for (const grid of [true, false]) {
        const dims = [1, 7, 27, 4, 10][(3 * k + g + grid) % 5];
        const typical =
          { l2sq: 5000 * dims, l2: 70 * Math.sqrt(dims), l1: 60 * dims }[ground] /
          (grid ? 1 : ground === "l2sq" ? 1e4 : 100);
        const measure = { kernel, ground, sigma: Math.sqrt(typical / 2), alpha: typical };
        const collection = await semblance.collection({ profile: { features: "points", ...measure } });
        // More than a tile of signatures, and some with more points than a workgroup stages at once.
        const signatures = Array.from({ length: 70 }, (_, i) =>
          make({ 0: 131, 1: 48, 68: 65 }[i] ?? sizes[i % 10], dims, grid),
        );
        const { ids } = await collection.addAll(signatures);
        const matrix = await collection.matrix({ ids, engine });

        // The error of float32 is in SQFD², in proportion to the largest term of the sum.
        const scale = (grid ? 1e6 : 1) * { gaussian: 1, inverse: 1 / typical, minus: typical }[kernel];
        const queries = ids.map((id) => ({ id }));
        const exact = await collection.searchAll(queries.slice(0, 8), { n: ids.length, engine: "simd" });
        let worst = 0;
        for (const [row, { results }] of exact.entries()) {
          for (const { id, distance } of results) {
            worst = Math.max(
              worst,
              Math.abs(matrix.distances[row * ids.length + ids.indexOf(id)] ** 2 - distance ** 2) / scale,
            );
          }
        }
        const nearest = await collection.searchAll(queries.slice(0, 8), { n: 5, engine });
        const same = nearest.every(
          ({ results }, i) => JSON.stringify(results) === JSON.stringify(exact[i].results.slice(0, 5)),
        );
        report.push({
          name: `${kernel} ${ground} ${grid ? "grid" : "float"} ${dims}`,
          worst,
          same,
          engines: [matrix.engine, nearest[0].stats.engine],
        });
        await collection.close();
      }
    }
  }
  return report;
}
