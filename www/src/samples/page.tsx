import { chosen } from "../library/chosen.js";
import { LibraryGallery } from "../library/page.js";
import { addressOf } from "../route.js";
import { useServices } from "../services.js";
import { useChanges, useTask } from "../ui/hooks.js";
import { Notice, Problems, Working } from "../ui/parts.js";
import { drawSamples, sampleCount } from "./paint.js";

export function SamplesPage() {
  const services = useServices();
  const samples = useChanges(services.samples);
  const importer = useChanges(services.sampleImporter);
  const { error } = useTask(async () => {
    await samples.opened;
    if (samples.entries.length >= sampleCount || importer.isBusy) return;
    await importer.add(drawSamples().then((files) => files.map(chosen)));
  }, []);
  return (
    <section class="stack" aria-label="Samples">
      <div class="heading">
        <h1>Samples</h1>
      </div>
      <p class="quiet">
        These pictures were painted in this page, and are not part of your library. Search with one, or{" "}
        <a href={addressOf({ page: "duplicates", in: "samples" })}>find the copies among them</a>.
      </p>
      {error !== undefined && <Notice error={error} />}
      <Problems problems={importer.report.problems} outcome="could not be added" />
      {importer.isBusy ? (
        <Working label="Painting the samples" progress={importer.report} />
      ) : (
        <LibraryGallery library={samples} entries={samples.entries} />
      )}
    </section>
  );
}
