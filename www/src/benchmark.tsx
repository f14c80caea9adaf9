import { useState } from "preact/hooks";
import type { Semblance } from "semblance";
import { count, figure } from "./format.js";
import { useTask } from "./hooks.js";
import { fill, measure, type Timing } from "./measure.js";
import { Choice, Notice, Working } from "./parts.js";

const sizes = [2000, 20_000, 100_000];

function Table({ rows }: { rows: Timing[] }) {
  const scan = rows[0]?.millis ?? 1;
  const quickest = Math.min(...rows.map(({ millis }) => millis));
  return (
    <table>
      <thead>
        <tr>
          <th scope="col">Engine</th>
          <th scope="col">A query</th>
          <th scope="col">Speed</th>
          <th scope="col">Same results</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr key={row.label}>
            <th scope="row">
              {row.label}
              <svg class="bar" aria-hidden="true">
                <rect width={`${(100 * quickest) / row.millis}%`} height="6" rx="3" />
              </svg>
            </th>
            <td>{figure(row.millis)} ms</td>
            <td>
              {figure(scan / row.millis)}×
              {row.engine !== "index" && (
                <small>{figure((row.gpuPairs ?? row.pairs) / 1e6)} million pairs a second</small>
              )}
            </td>
            <td>{row.agrees ? "Yes" : "No"}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Benchmark({ semblance }: { semblance: Semblance }) {
  const [size, setSize] = useState("2000");
  const [run, setRun] = useState<{ items: number }>();
  const [rows, setRows] = useState<Timing[]>([]);
  const adapter = useTask(() => semblance.adapter(), []);
  const { busy, error, progress } = useTask(
    async (work) => {
      if (!run) return;
      setRows([]);
      const collection = await semblance.collection();
      try {
        await fill(semblance, collection, run.items, work);
        for await (const row of measure(semblance, collection, work.signal)) setRows((before) => [...before, row]);
      } finally {
        await collection.close();
      }
    },
    [run],
  );
  const filled = progress && progress.done === progress.total;
  const gpu = adapter.value;
  return (
    <section class="benchmark" aria-label="Benchmark">
      <h1>How fast is this machine?</h1>
      <p>Each engine finds the 10 nearest of some made-up pictures by exact SQFD, in this browser. Nothing is sent.</p>
      <p class="quiet">
        {!adapter.busy && !gpu && "This browser has no WebGPU adapter, so only the CPU is timed."}
        {gpu?.software && `The WebGPU adapter, ${gpu.name}, is an emulation on the CPU, so it is not timed.`}
        {gpu?.software === false && `WebGPU adapter: ${gpu.name || "unnamed"}.`}
      </p>
      <div class="actions">
        <Choice label="Pictures" value={size} options={sizes.map((n) => [String(n), figure(n)])} onChange={setSize} />
        <button type="button" class="primary" onClick={() => setRun({ items: Number(size) })}>
          Run
        </button>
      </div>
      {busy && run && (
        <Working
          label={filled ? "Timing" : `Making ${count(run.items, "signature")}`}
          progress={filled ? undefined : progress}
          onStop={() => setRun(undefined)}
        />
      )}
      {error !== undefined && <Notice error={error} />}
      {rows.length > 0 && (
        <div class="panel">
          <Table rows={rows} />
        </div>
      )}
    </section>
  );
}
