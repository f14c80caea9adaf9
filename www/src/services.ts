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

export function startServices(semblance: Semblance): Services {
  const library = new Library(semblance, "library");
  const samples = new Library(semblance, "samples");
  void library.opened.then(() => library.prepareToSearch());
  return {
    semblance,
    router: new Router(),
    library,
    samples,
    importer: new Importer(semblance, library),
    sampleImporter: new Importer(semblance, samples),
    connection: new Connection(semblance),
  };
}

export const ServicesContext = createContext<Services | undefined>(undefined);

export const useServices = () => useContext(ServicesContext) as Services;
