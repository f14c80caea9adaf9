import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { BenchmarkPage } from "./benchmark/page.js";
import { Drops } from "./drop.js";
import { DuplicatesPage } from "./duplicates/page.js";
import { LibraryPage } from "./library/page.js";
import { ImportStatus, RemovalStatus } from "./library/status.js";
import type { Page } from "./route.js";
import { SamplesPage } from "./samples/page.js";
import { SearchPage } from "./search/page.js";
import { ServerPage } from "./server/page.js";
import { useServices } from "./services.js";
import { useChanges } from "./ui/hooks.js";

const pages = {
  search: { title: "Search", View: SearchPage },
  library: { title: "Library", View: LibraryPage },
  duplicates: { title: "Duplicates", View: DuplicatesPage },
  server: { title: "Server", View: ServerPage },
  benchmark: { title: "Benchmark", View: BenchmarkPage },
  samples: { title: "Samples", View: SamplesPage },
};

const inMenu: Page[] = ["search", "library", "duplicates", "server", "benchmark"];

export function Frame({ page, children }: { page?: Page; children: ComponentChildren }) {
  return (
    <>
      <header>
        <a class="brand" href="#search" aria-label="Semblance">
          <img src="./icon.svg" alt="" width="28" height="28" />
          <span>Semblance</span>
        </a>
        <nav aria-label="Pages">
          {inMenu.map((name) => (
            <a key={name} href={`#${name}`} aria-current={name === page ? "page" : undefined}>
              {pages[name].title}
            </a>
          ))}
        </nav>
      </header>
      <main tabIndex={-1}>{children}</main>
    </>
  );
}

export function App() {
  const { page } = useChanges(useServices().router).route;
  const { title, View } = pages[page];
  useEffect(() => {
    document.title = `${title} · Semblance`;
  }, [title]);
  return (
    <Frame page={page}>
      <ImportStatus />
      <RemovalStatus />
      <View />
      <Drops />
    </Frame>
  );
}
