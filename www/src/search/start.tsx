// The first page, before there is a query.
import { AddButtons } from "../library/add.js";
import { LibraryGallery } from "../library/page.js";
import { ServerGallery } from "../server/gallery.js";
import { ConnectionTrouble } from "../server/status.js";
import { useServices } from "../services.js";
import { count } from "../ui/format.js";
import { useChanges } from "../ui/hooks.js";
import { AskButtons } from "./ask.js";

export function Start() {
  const services = useServices();
  const library = useChanges(services.library);
  const connection = useChanges(services.connection);
  const collections = connection.can("search") ? connection.collections.filter(({ items }) => items > 0) : [];
  const hasFiles = library.entries.length > 0;
  return (
    <>
      <section class="welcome" aria-label="Start">
        <h1>Find what looks or sounds alike</h1>
        <p>Pictures, sounds and videos are read on this device, and never leave it.</p>
        <div class="steps">
          <div class="stack">
            <h2>Fill your library</h2>
            <p class="quiet">It is kept in this browser, for next time.</p>
            <div class="actions">
              <AddButtons primary={!hasFiles && collections.length === 0} />
            </div>
          </div>
          <div class="stack">
            <h2>Ask</h2>
            <p class="quiet">Choose, drop or paste a file. Asking adds nothing.</p>
            <div class="actions">
              <AskButtons primary={hasFiles || collections.length > 0} />
            </div>
          </div>
        </div>
        <p>
          No files to hand? <a href="#samples">Try the samples</a>.
        </p>
      </section>
      <ConnectionTrouble />
      {hasFiles && (
        <section class="stack" aria-label="In the library">
          <div class="heading">
            <h2>In the library</h2>
            <p>{count(library.entries.length, "file")}. Choose one to search with it.</p>
          </div>
          <LibraryGallery library={library} entries={library.entries} />
        </section>
      )}
      {collections.map((collection) => (
        <section key={collection.name} class="stack" aria-label={`On the server: ${collection.name}`}>
          <div class="heading">
            <h2>On the server: {collection.name}</h2>
            <p>{count(collection.items, "item")}</p>
          </div>
          <ServerGallery collection={collection} />
        </section>
      ))}
    </>
  );
}
