// What the app shows is all in the address after its #, so that Back, Forward and a reload follow it.
import { Observable } from "./observable.js";

const pages = ["search", "library", "samples", "duplicates", "server", "benchmark"] as const;
const parameters = ["query", "in", "by", "k", "weights", "metric", "engine", "region", "dialog", "item"] as const;

export type Page = (typeof pages)[number];
export type Route = { page: Page } & Partial<Record<(typeof parameters)[number], string>>;

export function addressOf(route: Route): string {
  const search = new URLSearchParams();
  for (const name of parameters) if (route[name]) search.set(name, route[name]);
  return search.size > 0 ? `#${route.page}?${search}` : `#${route.page}`;
}

function routeOf(address: string): Route {
  const [name, text] = address.slice(1).split("?");
  const search = new URLSearchParams(text);
  const route: Route = { page: pages.find((page) => page === name) ?? "search" };
  for (const parameter of parameters) route[parameter] = search.get(parameter) ?? undefined;
  return route;
}

export class Router extends Observable {
  route = routeOf(location.hash);

  constructor() {
    super();
    addEventListener("popstate", () => this.#read());
  }

  #read(): void {
    this.route = routeOf(location.hash);
    this.changed();
  }

  /** Goes to another page or search. */
  go(route: Route): void {
    if (addressOf(route) !== location.hash) history.pushState(null, "", addressOf(route));
    scrollTo({ top: 0 });
    this.#read();
  }

  /** Changes a setting of this page, as a step that Back undoes. */
  change(changes: Partial<Route>): void {
    history.pushState({ isStep: true }, "", addressOf({ ...this.route, ...changes }));
    this.#read();
  }

  /** Changes a setting of this page, and leaves no step. */
  adjust(changes: Partial<Route>): void {
    history.replaceState(null, "", addressOf({ ...this.route, ...changes }));
    this.#read();
  }

  /** Does what Back would, unless the dialog was reached by its address. */
  closeDialog(): void {
    if (history.state?.isStep) history.back();
    else this.adjust({ dialog: undefined, item: undefined });
  }
}
