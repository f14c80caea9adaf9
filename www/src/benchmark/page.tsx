import { useState } from "preact/hooks";
import type { Adapter } from "semblance";
import { useServices } from "../services.js";
import { Choice } from "../ui/controls.js";
import { count, engineNames, figure } from "../ui/format.js";
import { useTask } from "../ui/hooks.js";
import { Notice, Working } from "../ui/parts.js";
import { fill, measure, type Timing } from "./measure.js";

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

function summaryOf(rows: Timing[], items: number): string {
  const [scan] = rows;
  const [quickest] = rows.toSorted((a, b) => a.millis - b.millis);
  if (!scan || !quickest) return "";
  const result = `This machine searches ${count(items, "picture")} in ${figure(quickest.millis, 2)} ms`;
  if (quickest === scan) return `${result}, by working out every distance.`;
  const gain = figure(scan.millis / quickest.millis, 2);
  return `${result}, by ${engineNames[quickest.engine]}: ${gain} times as fast as working out every distance.`;
}

function describe(adapter: Adapter | undefined): string {
  if (!adapter) return "This browser has no WebGPU adapter, so only the CPU is timed.";
  if (adapter.software) return `The WebGPU adapter, ${adapter.name}, is an emulation on the CPU, so it is not timed.`;
  return `The WebGPU adapter is ${adapter.name || "unnamed"}.`;
}

function Run({ items, onStop }: { items: number; onStop: () => void }) {
  const { semblance } = useServices();
  const [rows, setRows] = useState<Timing[]>([]);
  const { busy, error, progress } = useTask(async (work) => {
    const collection = await semblance.collection();
    try {
      await fill(semblance, collection, items, work);
      for await (const row of measure(semblance, collection, work.signal)) setRows((before) => [...before, row]);
    } finally {
      await collection.close();
    }
  }, []);
  const isFilled = progress?.done === items;
  const label = isFilled ? "Timing" : `Making ${count(items, "signature")}`;
  return (
    <>
      {busy && <Working label={label} progress={isFilled ? undefined : progress} onStop={onStop} />}
      {error !== undefined && <Notice error={error} />}
      {!busy && error === undefined && (
        <p class="banner" role="status">
          {summaryOf(rows, items)}
        </p>
      )}
      {rows.length > 0 && (
        <div class="panel stack">
          <Table rows={rows} />
          <p class="quiet">
            The index rules most pictures out unread, and WebGPU works out every distance on the graphics card. All
            should give the same results.
          </p>
        </div>
      )}
    </>
  );
}

export function BenchmarkPage() {
  const { semblance } = useServices();
  const [size, setSize] = useState(String(sizes[0]));
  /** The number of the present run, or 0 for none. */
  const [run, setRun] = useState(0);
  const adapter = useTask(() => semblance.adapter(), []);
  const resize = (to: string) => {
    setSize(to);
    setRun(0);
  };
  return (
    <section class="stack benchmark" aria-label="Benchmark">
      <h1>How fast is this machine?</h1>
      <p>Each engine finds the 10 nearest of some made-up pictures by exact SQFD, in this browser. Nothing is sent.</p>
      <p class="quiet">{!adapter.busy && describe(adapter.value)}</p>
      <div class="actions">
        <Choice label="Pictures" value={size} options={sizes.map((n) => [String(n), figure(n)])} onChange={resize} />
        <button type="button" class="primary" onClick={() => setRun(run + 1)}>
          Run
        </button>
      </div>
      {run > 0 && <Run key={run} items={Number(size)} onStop={() => setRun(0)} />}
    </section>
  );
}
