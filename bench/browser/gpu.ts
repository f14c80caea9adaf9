// Checks and times the shipped shaders on this machine's adapter: make bench-gpu [ITEMS=100000]
import { initialize } from "semblance";
import { create } from "webgpu";
import { checkEveryKernel } from "../../playwright/distances";
import { fill, measure } from "../../www/src/benchmark/measure";

const items = Number(process.argv[2] ?? 100_000);
globalThis.navigator ??= {};
navigator.gpu = create([]);

const semblance = await initialize();
const adapter = await semblance.adapter();
if (!adapter) {
  console.error("There is no WebGPU adapter.");
  process.exit(1);
}
console.log(
  `Adapter: ${adapter.name}${adapter.software ? ", an emulation on the CPU, which is checked but not timed" : ""}`,
);

const checks = await checkEveryKernel(semblance, "webgpu");
const worst = Math.max(...checks.map((check) => check.worst));
let right = worst < 1e-5 && checks.every((check) => check.same);
console.log(
  `Every kernel and ground distance: ${right ? "equal to" : "DIFFERENT from"} the CPU,`,
  `with relative error up to ${worst.toExponential(1)}`,
);

const collection = await semblance.collection();
await fill(semblance, collection, items);
const { name, k, dims } = collection.profile;
console.log(`The 10 nearest of ${items} signatures of ${name} (${k} points, ${dims} dimensions)`);
const millions = (pairs) => (pairs ? Number((pairs / 1e6).toPrecision(3)) : "");
const table = {};
for await (const { label, engine, millis, pairs, gpuPairs, agrees } of measure(semblance, collection)) {
  table[label] = {
    "ms a query": Number(millis.toPrecision(3)),
    "M pairs/s": millions(engine !== "index" && pairs),
    "on the GPU alone": millions(gpuPairs),
    agrees,
  };
  right &&= agrees;
}
console.table(table);
const chosen = await collection.searchAll(Array.from({ length: 500 }, (_, i) => ({ id: String(i % items) })));
console.log(`For many queries, the default chose: ${chosen.at(-1).stats.engine}`);
process.exit(right ? 0 : 1);
