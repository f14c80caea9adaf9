import type { Semblance } from "semblance";
import { count, figure } from "./format.js";
import { useTask } from "./hooks.js";
import type { MediaItem, OwnItem } from "./item.js";
import type { OwnFiles } from "./own-files.js";
import { Notice, Still, Working } from "./parts.js";

export function Duplicates({
  semblance,
  ownFiles,
  onChoose,
}: {
  semblance: Semblance;
  ownFiles: OwnFiles;
  onChoose: (item: MediaItem) => void;
}) {
  const files = ownFiles.items.size;
  const {
    value: groups,
    error,
    busy,
    progress,
  } = useTask(
    async (work) => {
      const found: string[][][] = [];
      for (const media of ["image", "audio", "video"] as const) {
        if (ownFiles.of(media).length < 2) continue;
        const collection = await ownFiles.collection(await semblance.profile(`${media}-copy`), work);
        found.push(await collection.duplicates(work));
      }
      return found.flat().map((ids) => ids.map((id) => ownFiles.items.get(id) as OwnItem));
    },
    [ownFiles, files],
  );
  return (
    <section aria-label="Duplicates" aria-busy={busy}>
      <div class="heading">
        <h1>Duplicates</h1>
        <p role="status">
          {groups &&
            !busy &&
            files > 0 &&
            `${count(groups.length, "group")} among ${count(files, "file")}. Nothing is ever deleted.`}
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
            {group.map((item) => (
              <li key={item.id} class="card">
                <button
                  type="button"
                  class="pick"
                  aria-label={`Find what is like ${item.name}`}
                  onClick={() => onChoose(item)}
                >
                  <Still item={item} />
                  <span class="name" title={item.file.webkitRelativePath || item.name}>
                    {item.name}
                  </span>
                </button>
                <div class="facts">{figure(item.file.size / 1000)} kB</div>
              </li>
            ))}
          </ul>
        ))}
      </div>
    </section>
  );
}
