import type { Semblance } from "semblance";
import { count, figure } from "./format.js";
import { useTask } from "./hooks.js";
import { Notice, Still, Working } from "./parts.js";
import type { OwnThing, Shelf, Thing } from "./shelf.js";

export function Duplicates({ semblance, shelf, onChoose }: { semblance: Semblance; shelf: Shelf; onChoose: (thing: Thing) => void }) {
  const files = shelf.things.size;
  const {
    value: groups,
    error,
    busy,
    progress,
  } = useTask(
    async (work) => {
      const found: string[][][] = [];
      for (const media of ["image", "audio", "video"] as const) {
        if (shelf.of(media).length < 2) continue;
        const collection = await shelf.collection(await semblance.profile(`${media}-copy`), work);
        found.push(await collection.duplicates(work));
      }
      return found.flat().map((ids) => ids.map((id) => shelf.things.get(id) as OwnThing));
    },
    [shelf, files],
  );
  return (
    <section aria-label="Duplicates" aria-busy={busy}>
      <div class="heading">
        <h1>Duplicates</h1>
        <p role="status">
          {groups && !busy && files > 0 && `${count(groups.length, "group")} among ${count(files, "file")}. Nothing is ever deleted.`}
        </p>
      </div>
      {busy && <Working label="Looking for copies" progress={progress} />}
      {error !== undefined && <Notice error={error} />}
      {groups?.length === 0 && !busy && (
        <p class="empty">
          {files > 0
            ? "None of these files is a copy of another."
            : "Add some files, and the copies among them are grouped here, edited ones too."}
        </p>
      )}
      <div class="groups">
        {groups?.map((group, i) => (
          <ul key={group[0]?.id} class="panel results" aria-label={`Group ${i + 1}`}>
            {group.map((thing) => (
              <li key={thing.id} class="card">
                <button type="button" class="pick" aria-label={`Find what is like ${thing.name}`} onClick={() => onChoose(thing)}>
                  <Still thing={thing} />
                  <span class="name" title={thing.file.webkitRelativePath || thing.name}>
                    {thing.name}
                  </span>
                </button>
                <div class="facts">{figure(thing.file.size / 1000)} kB</div>
              </li>
            ))}
          </ul>
        ))}
      </div>
    </section>
  );
}
