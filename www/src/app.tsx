import { useCallback, useState } from "preact/hooks";
import { type Media, type Profile, type Progress, type Semblance, SemblanceError } from "semblance";
import { Benchmark } from "./benchmark.js";
import { Duplicates } from "./duplicates.js";
import { mayBeMedia } from "./files.js";
import { count } from "./format.js";
import { useHash, useTask } from "./hooks.js";
import { type AddFiles, Intake } from "./intake.js";
import type { MediaItem } from "./item.js";
import { type Failure, OwnFiles } from "./own-files.js";
import { Gallery, Notice, Working } from "./parts.js";
import { Search } from "./search.js";
import { ServerGallery, TokenForm } from "./server.js";

const pages = { "#search": "Search", "#duplicates": "Duplicates", "#benchmark": "Benchmark" };

export function Header({ page }: { page?: string }) {
  return (
    <header>
      <a class="brand" href="#search">
        <img src="./icon.svg" alt="" width="28" height="28" />
        Semblance
      </a>
      <nav aria-label="Pages">
        {Object.entries(pages).map(([hash, title]) => (
          <a key={hash} href={hash} aria-current={hash === page ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
    </header>
  );
}

interface Report {
  failures: Failure[];
  skipped: number;
  error?: unknown;
}

function Problems({ failures, skipped, error }: Report) {
  const listed = 100;
  return (
    <>
      {error && <Notice error={error} />}
      {failures.length > 0 && (
        <div class="notice" role="alert">
          <details open={failures.length <= 3}>
            <summary>{count(failures.length, "file")} could not be read</summary>
            <ul>
              {failures.slice(0, listed).map((failure, i) => (
                <li key={i}>
                  <b>{failure.name}</b>: {failure.message}
                </li>
              ))}
            </ul>
          </details>
        </div>
      )}
      {skipped > 0 && (
        <p class="quiet" role="status">
          Skipped {count(skipped, "file")} with no picture, sound or video.
        </p>
      )}
    </>
  );
}

export function App({ semblance }: { semblance: Semblance }) {
  const hash = useHash();
  const page = hash in pages ? hash : "#search";
  const [ownFiles, setOwnFiles] = useState(() => new OwnFiles(semblance));
  const [profiles, setProfiles] = useState<Partial<Record<Media, Profile>>>({});
  const [query, setQuery] = useState<MediaItem>();
  const [reading, setReading] = useState<{ stop: AbortController; files: number; progress?: Progress }>();
  const [report, setReport] = useState<Report>();
  const [token, setToken] = useState<string>();

  const server = useTask(({ signal }) => semblance.connect(".", { token }).collections({ signal }), [token]);
  const locked = server.error instanceof SemblanceError && server.error.code === "unauthorized";
  const collections = server.value?.filter(({ items }) => items > 0) ?? [];

  const addFiles: AddFiles = useCallback(
    async (coming) => {
      const stop = new AbortController();
      setReport(undefined);
      try {
        const all = await coming;
        const files = all.length === 1 ? all : all.filter(mayBeMedia);
        setReading({ stop, files: files.length });
        const onProgress = (progress: Progress) => setReading({ stop, files: files.length, progress });
        const { added, failures } = await ownFiles.add(files, profiles, { signal: stop.signal, onProgress });
        setReport({ failures, skipped: all.length - files.length });
        if (added[0] && !ownFiles.closed) setQuery({ ...added[0] });
      } catch (error) {
        setReport({ failures: [], skipped: 0, error });
      }
      setReading(undefined);
    },
    [ownFiles, profiles],
  );

  const choose = (item: MediaItem) => {
    setQuery(item);
    location.hash = "#search";
    scrollTo({ top: 0 });
    requestAnimationFrame(() => document.getElementById("results")?.focus({ preventScroll: true }));
  };

  const forget = () => {
    reading?.stop.abort();
    setOwnFiles(new OwnFiles(semblance));
    setQuery(undefined);
    void ownFiles.close();
  };

  return (
    <>
      <Header page={page} />
      <main>
        {page !== "#benchmark" && (
          <>
            <Intake addFiles={addFiles} large={page === "#search" && !query} samples={ownFiles.items.size === 0} />
            {reading && (
              <Working
                label={`Reading ${count(reading.files, "file")}`}
                progress={reading.progress}
                onStop={() => reading.stop.abort()}
              />
            )}
            {report && <Problems {...report} />}
          </>
        )}
        {page === "#search" && (
          <>
            {locked && <TokenForm refused={token !== undefined} onToken={setToken} />}
            {query && (
              <Search
                {...{ semblance, ownFiles, query, collections }}
                needsToken={token !== undefined}
                ownProfile={profiles[query.media]}
                onProfile={(profile) => setProfiles({ ...profiles, [profile.media]: profile })}
                onChoose={choose}
              />
            )}
            {ownFiles.items.size > 0 && (
              <Gallery title="On this device" items={[...ownFiles.items.values()]} chosen={query} onChoose={choose}>
                <button type="button" onClick={forget}>
                  Forget these
                </button>
              </Gallery>
            )}
            {collections.map((collection) => (
              <ServerGallery
                key={collection.name}
                collection={collection}
                needsToken={token !== undefined}
                chosen={query}
                onChoose={choose}
              />
            ))}
          </>
        )}
        {page === "#duplicates" && <Duplicates semblance={semblance} ownFiles={ownFiles} onChoose={choose} />}
        {page === "#benchmark" && <Benchmark semblance={semblance} />}
      </main>
    </>
  );
}
