import { useState } from "preact/hooks";
import { useServices } from "../services.js";
import { count, size } from "../ui/format.js";
import { Gallery, galleryPage } from "../ui/gallery.js";
import { useChanges } from "../ui/hooks.js";
import { Media } from "../ui/media.js";
import { Dialog, More } from "../ui/parts.js";
import { AddButtons } from "./add.js";
import { type Entry, factsOf, nameOf } from "./entry.js";
import { largestRecording } from "./inspect.js";
import { keyOf, libraryItem } from "./item.js";
import type { Library } from "./library.js";

function Details({ library, entry }: { library: Library; entry: Entry }) {
  const { router } = useServices();
  const item = libraryItem(library, entry);
  const remove = () => {
    router.closeDialog();
    void library.remove([entry]);
  };
  return (
    <Dialog title={nameOf(entry.path)} onClose={() => router.closeDialog()}>
      <div class="whole large">
        <Media item={item} />
      </div>
      <p class="path">{entry.path}</p>
      <p class="quiet">{factsOf(entry)}</p>
      <div class="actions">
        <button type="button" class="primary" onClick={() => router.go({ page: "search", query: item.key })}>
          Search with it
        </button>
        <button type="button" onClick={remove}>
          Remove from the library
        </button>
      </div>
    </Dialog>
  );
}

export function LibraryGallery({ library, entries }: { library: Library; entries: readonly Entry[] }) {
  const { router } = useServices();
  const [shown, setShown] = useState(galleryPage);
  const hasDetails = router.route.page === "library";
  return (
    <>
      <Gallery
        items={entries.slice(0, shown).map((entry) => libraryItem(library, entry))}
        onChoose={({ key }) => router.go({ page: "search", query: key })}
        onDetails={hasDetails ? ({ key }) => router.change({ dialog: "details", item: key }) : undefined}
      />
      {shown < entries.length && <More onClick={() => setShown(shown + galleryPage)} />}
    </>
  );
}

export function LibraryPage() {
  const { library: changingLibrary, importer, router } = useServices();
  const library = useChanges(changingLibrary);
  const [filter, setFilter] = useState("");
  const { entries } = library;
  const wanted = filter.trim().toLowerCase();
  const listed = wanted ? entries.filter(({ path }) => path.toLowerCase().includes(wanted)) : entries;
  const detailed = router.route.item && entries.find(({ id }) => keyOf(library, id) === router.route.item);
  const removeAll = async () => {
    await importer.stop();
    importer.dismiss();
    await library.remove(library.entries);
  };
  return (
    <section class="stack" aria-label="Library" aria-busy={!library.isOpen}>
      <div class="heading">
        <h1>Library</h1>
        {library.isOpen && <p class="total">{count(entries.length, "file")}</p>}
        <div class="actions">
          <AddButtons primary />
          {entries.length > 0 && (
            <button type="button" onClick={removeAll}>
              Remove all
            </button>
          )}
        </div>
      </div>
      <p class="quiet">
        The library is kept in this browser, on this device, until you remove it. It holds each file's name, signature
        and a small copy, or the whole of a recording of up to {size(largestRecording)}. Your own files are never
        changed.
      </p>
      {library.isOpen && entries.length === 0 && (
        <p class="empty">
          Add pictures, sounds or videos, or drop a folder here. You can also <a href="#samples">try the samples</a>.
        </p>
      )}
      {(entries.length > galleryPage || filter) && (
        <label class="field short">
          Find by name
          <input type="search" value={filter} onInput={(event) => setFilter(event.currentTarget.value)} />
        </label>
      )}
      <LibraryGallery library={library} entries={listed} />
      {detailed && <Details library={library} entry={detailed} />}
    </section>
  );
}
