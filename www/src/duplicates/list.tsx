// The names that the user takes away. They are plain text, and never a script.
import { count, size } from "../ui/format.js";
import type { Group } from "./group.js";

function save(name: string, text: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

const endEach = (names: string[], ending: string) => names.map((name) => name + ending).join("");

export function List({ groups }: { groups: Group[] }) {
  const entries = groups.flatMap(({ members, listed }) => members.filter((member) => listed.has(member)));
  const bytes = entries.reduce((sum, { entry }) => sum + entry.bytes, 0);
  // A name that starts with a dash could pass for a flag.
  const names = entries.map(({ entry }) => entry.path.replace(/^-/, "./-"));
  // Half of a name that holds a line break could be the name of another file.
  const lines = names.filter((name) => !/[\r\n]/.test(name));
  return (
    <section class="panel stack" aria-label="The list">
      <div class="heading">
        <h2>The list</h2>
        <p role="status">
          {count(names.length, "file")}, {size(bytes)}
        </p>
        <div class="actions">
          <button type="button" class="primary" onClick={() => save("copies.txt", endEach(lines, "\n"))}>
            Save the list
          </button>
          <button type="button" onClick={() => save("copies-nul.txt", endEach(names, "\0"))}>
            Save for xargs -0
          </button>
        </div>
      </div>
      <p class="quiet">
        Names are as they were when you added the files. Before you delete any, see that those to keep are still there.
        {lines.length < names.length && " Names with line breaks are only in the list for xargs -0."}
      </p>
      <details>
        <summary>Show the names</summary>
        <textarea readOnly rows={6} wrap="off" aria-label="The names in the list" value={endEach(lines, "\n")} />
      </details>
    </section>
  );
}
