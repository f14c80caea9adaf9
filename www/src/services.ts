// The parts of the app that outlive its pages.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Semblance } from "semblance";
import { Importer } from "./library/importer.js";
import { Library } from "./library/library.js";
import { Router } from "./route.js";
import { Connection } from "./server/connection.js";

export interface Services {
  semblance: Semblance;
  router: Router;
  /** The user's own files. */
  library: Library;
  /** Pictures to try the app on, which are kept apart from those. */
  samples: Library;
  importer: Importer;
  sampleImporter: Importer;
  connection: Connection;
}

/** Does the slow part of a first search while the user is still choosing a query. */
async function prepareToSearch(semblance: Semblance, library: Library): Promise<void> {
  const pictures = library.entriesOf("image");
  if (pictures.length === 0) return;
  const profile = await semblance.profile("image");
  // The search itself reports whatever fails here.
  await Promise.allSettled([library.indexes.of(pictures, profile, {}), semblance.likeness([], { profile })]);
}

export function startServices(semblance: Semblance): Services {
  const library = new Library(semblance, "library");
  const samples = new Library(semblance, "samples");
  const importer = new Importer(semblance, library);
  const prepare = () => {
    if (!importer.isBusy) void prepareToSearch(semblance, library);
  };
  void library.opened.then(prepare);
  importer.listen(prepare);
  return {
    semblance,
    router: new Router(),
    library,
    samples,
    importer,
    sampleImporter: new Importer(semblance, samples),
    connection: new Connection(semblance),
  };
}

export const ServicesContext = createContext<Services | undefined>(undefined);

export const useServices = () => useContext(ServicesContext) as Services;
