// News of the library, above whichever page is shown.
import { useServices } from "../services.js";
import { count } from "../ui/format.js";
import { useChanges } from "../ui/hooks.js";
import { Notice, Problems, Working } from "../ui/parts.js";
import { nameOf } from "./entry.js";
import type { Report } from "./importer.js";

function summaryOf({ added, alreadyThere, done, total }: Report): string {
  if (total === 0) return "When files were last added, some were left out.";
  const sentences = [`Added ${count(added, "file")}.`];
  if (alreadyThere > 0)
    sentences.push(`${alreadyThere} ${alreadyThere === 1 ? "was" : "were"} already in the library.`);
  if (done < total) sentences.push("The rest were not read.");
  return sentences.join(" ");
}

export function ImportStatus() {
  const { importer: changingImporter, router } = useServices();
  const importer = useChanges(changingImporter);
  const { report, isBusy } = importer;
  const { page } = useChanges(router).route;
  const isWorthShowing =
    report.problems.length > 0 ? ["library", "duplicates"].includes(page) : report.total > 0 && page === "library";
  if (!isBusy && !isWorthShowing) return null;
  return (
    <section class="stack" aria-label="Adding">
      {isBusy ? (
        <Working label={`Adding ${count(report.total, "file")}`} progress={report} onStop={() => importer.stop()} />
      ) : (
        <div class="banner">
          <p role="status">{summaryOf(report)}</p>
          <button type="button" onClick={() => importer.dismiss()}>
            Dismiss
          </button>
        </div>
      )}
      <Problems problems={report.problems} outcome="could not be added" />
    </section>
  );
}

export function RemovalStatus() {
  const library = useChanges(useServices().library);
  const [first, second] = library.removed;
  if (library.error) return <Notice error={`This browser does not let the app keep a library: ${library.error}`} />;
  if (!first) return null;
  return (
    <div class="banner toast">
      <p role="status">
        Removed {second ? count(library.removed.length, "file") : nameOf(first.path)} from the library.
      </p>
      <button type="button" class="primary" onClick={() => library.undoRemoval()}>
        Undo
      </button>
      <button type="button" onClick={() => library.forgetRemoved()}>
        Erase now
      </button>
    </div>
  );
}
