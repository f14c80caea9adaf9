import { checkEveryKernel } from "./distances";
import { expect, test } from "./fixtures";

for (const engine of ["webgpu", "simd"]) {
  test(`${engine} distances equal float64 for every kernel and ground distance`, async ({ inPage }) => {
    const report = await inPage(checkEveryKernel, engine);
    expect(report).toHaveLength(18);
    for (const { name, worst, same, engines } of report) {
      expect(engines).toEqual([engine, engine]);
      expect(worst, name).toBeGreaterThan(0);
      expect(worst, name).toBeLessThan(1e-5);
      expect(same, name).toBe(true);
    }
  });
}

/** Starts the package in the page's own thread, where the test can watch and disturb its device. */
async function rig({ limits, real }) {
  const seen = { devices: [], largestBuffer: 0, widestDispatch: 0, uploaded: 0 };
  const wrap = (type, method, watch) => {
    const original = type.prototype[method];
    type.prototype[method] = function (...args) {
      const result = original.apply(this, args);
      watch(result, ...args);
      return result;
    };
  };
  wrap(GPUAdapter, "requestDevice", (device) => device.then((made) => seen.devices.push(made)));
  wrap(GPUDevice, "createBuffer", (_, { size }) => {
    seen.largestBuffer = Math.max(seen.largestBuffer, size);
  });
  wrap(GPUComputePassEncoder, "dispatchWorkgroups", (_, ...sizes) => {
    seen.widestDispatch = Math.max(seen.widestDispatch, ...sizes);
  });
  wrap(GPUQueue, "writeBuffer", (_, _buffer, _offset, data) => {
    seen.uploaded += data.byteLength;
  });
  for (const [name, value] of Object.entries(limits ?? {}))
    Object.defineProperty(GPUSupportedLimits.prototype, name, { value });
  if (real) Object.defineProperty(GPUAdapterInfo.prototype, "isFallbackAdapter", { value: false });

  const collection = await (await library.initialize({ worker: false })).collection({
    profile: { features: "points", sigma: 40 },
  });
  const make = (i) => {
    const points = Array.from({ length: 1 + (i % 11) }, (_, p) =>
      Array.from({ length: 6 }, (_, d) => (i * 7919 + p * p * 31 + d * i * i) % 251),
    );
    return {
      id: `n${i}`,
      source: { points, weights: points.map((_, p) => 1 + (p % 3)) },
      meta: { rare: i % 97 === 0 },
    };
  };
  const grow = (from, to) => collection.addAll(Array.from({ length: to - from }, (_, i) => make(from + i)));
  const queries = Array.from({ length: 8 }, (_, i) => make(5000 + i).source);
  const results = async (options) => (await collection.searchAll(queries, options)).map((answer) => answer.results);
  const both = async (options) => [
    await results({ ...options, engine: "webgpu" }),
    await results({ ...options, engine: "simd" }),
  ];
  await grow(0, 900);
  return { seen, collection, grow, queries, both };
}

for (const limits of [{ maxStorageBufferBindingSize: 40_000 }, { maxComputeWorkgroupsPerDimension: 3 }]) {
  test(`a collection is split to fit ${Object.keys(limits)}`, async ({ blank }) => {
    const rigged = await blank.evaluateHandle(rig, { limits });
    const [gpu, cpu] = await rigged.evaluate(({ both }) => both({}));
    expect(gpu).toEqual(cpu);
    const seen = await rigged.evaluate(({ seen }) => ({ ...seen, devices: null }));
    expect(seen.uploaded).toBeGreaterThan(3 * 40_000);
    expect(seen.largestBuffer).toBeLessThanOrEqual(limits.maxStorageBufferBindingSize ?? Infinity);
    expect(seen.widestDispatch).toBeLessThanOrEqual(limits.maxComputeWorkgroupsPerDimension ?? Infinity);
  });
}

test("the GPU's choice of the nearest loses nothing to filters, ties, radii or changes", async ({ blank }) => {
  const rigged = await blank.evaluateHandle(rig, {});
  const pairs = await rigged.evaluate(async ({ collection, both, grow, queries }) => {
    const pairs = [await both({ filter: { rare: true }, n: 4 }), await both({ n: 300 }), await both({ radius: 9 })];
    for (const { id } of pairs[1][1][0].slice(0, 40)) await collection.remove(id);
    await grow(900, 910);
    pairs.push(await both({}));
    await collection.addAll(Array.from({ length: 100 }, (_, i) => ({ id: `twin${i}`, source: queries[0] })));
    pairs.push(await both({ n: 20 }));
    await collection.add({ points: [[0.5, 1, 2, 3, 4, 5]], weights: [0.25] });
    return [...pairs, await both({})];
  });
  for (const [gpu, cpu] of pairs) {
    expect(cpu.flat().length).toBeGreaterThan(8);
    expect(gpu).toEqual(cpu);
  }
});

test("the collection stays on the GPU between searches and additions", async ({ blank }) => {
  const rigged = await blank.evaluateHandle(rig, {});
  const [first, afterAdding] = await rigged.evaluate(async ({ seen, collection, grow }) => {
    await collection.search({ id: "n1" }, { engine: "webgpu" });
    const first = seen.uploaded;
    await grow(900, 901);
    await collection.search({ id: "n1" }, { engine: "webgpu" });
    return [first, seen.uploaded - first];
  });
  expect(afterAdding).toBeLessThan(first / 10);
});

test("a search by WebGPU carries on after its device is lost", async ({ blank }) => {
  const rigged = await blank.evaluateHandle(rig, {});
  const { gpu, cpu, devices } = await rigged.evaluate(async ({ seen, both }) => {
    await both({});
    seen.devices[0].destroy();
    const [gpu, cpu] = await both({});
    return { gpu, cpu, devices: seen.devices.length };
  });
  expect(devices).toBe(2);
  expect(gpu).toEqual(cpu);
});

test("the default tries a real GPU on slow work, and goes back to the CPU if it is lost midway", async ({ blank }) => {
  const rigged = await blank.evaluateHandle(rig, { real: true });
  const outcome = await rigged.evaluate(async ({ seen, collection }) => {
    const submit = GPUQueue.prototype.submit;
    GPUQueue.prototype.submit = function (work) {
      submit.call(this, work);
      seen.devices.at(-1).destroy();
    };
    const [chosen, plain] = [await collection.matrix(), await collection.matrix({ engine: "simd" })];
    return {
      engine: chosen.engine,
      same: chosen.distances.every((d, i) => d === plain.distances[i]),
      devices: seen.devices.length,
    };
  });
  expect(outcome).toEqual({ engine: "simd", same: true, devices: 3 });
});

test("without WebGPU the default works, and asking for it is an error with a code", async ({ blank }) => {
  const outcome = await blank.evaluate(async () => {
    delete Navigator.prototype.gpu;
    const semblance = await library.initialize({ worker: false });
    const collection = await semblance.collection({ profile: "points" });
    const point = { points: [[1]], weights: [1] };
    await collection.add(point);
    const { stats } = await collection.search(point);
    return [
      await semblance.adapter(),
      stats.engine,
      await collection.search(point, { engine: "webgpu" }).catch((error) => error.code),
    ];
  });
  expect(outcome).toEqual([undefined, "simd", "gpu-unavailable"]);
});
