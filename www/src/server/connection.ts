// The state of the server, which is asked again and again, so that the app follows it down and back up.
import { type Client, type RemoteCollection, type Right, type Semblance, SemblanceError } from "semblance";
import { Observable } from "../observable.js";
import { recall, remember } from "../web-storage.js";

export type Status = "connecting" | "ready" | "needs-token" | "refused" | "down" | "absent";

const patienceMillis = 6000;
/** How long to wait before asking again. The other states change only by the user's hand. */
const pauseMillis: Partial<Record<Status, number>> = { ready: 15_000, down: 2000 };

const ownAddress = () => new URL(".", location.href).href;

export class Connection extends Observable {
  address = recall<string>("localStorage", "address") ?? ownAddress();
  /** It lasts as long as the tab. It is kept under its address, which another tab may change. */
  token = recall<string>("sessionStorage", `token/${this.address}`) ?? "";
  status: Status = "connecting";
  /** How many times it has become ready. What failed before is then worth trying again. */
  arrivals = 0;
  /** What the server or the browser said, if it is not ready. */
  error: unknown;
  rights: Right[] = [];
  /** They stay while the server is down, so that a search of one can go on when it is back. */
  collections: RemoteCollection[] = [];

  readonly #semblance: Semblance;
  #checking = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #described = "";

  constructor(semblance: Semblance) {
    super();
    this.#semblance = semblance;
    void this.check();
  }

  get client(): Client {
    return this.#semblance.connect(this.address, { token: this.token });
  }

  get isOwn(): boolean {
    return this.address === ownAddress();
  }

  /** What is sent to such a server does not leave this machine. */
  get isOnThisMachine(): boolean {
    return ["localhost", "127.0.0.1", "[::1]"].includes(new URL(this.address).hostname);
  }

  can(right: Right): boolean {
    return this.rights.includes(right);
  }

  /** The address is an absolute URL. */
  use(address: string, token: string): void {
    this.address = new URL(address).href;
    this.token = token;
    remember("localStorage", "address", this.address);
    remember("sessionStorage", `token/${this.address}`, token);
    this.#described = "";
    this.#become("connecting", [], []);
    void this.check();
  }

  /** Makes a request, and looks at the server again if that fails. */
  async watch<T>(request: Promise<T>): Promise<T> {
    try {
      return await request;
    } catch (error) {
      if (error instanceof SemblanceError) void this.check();
      throw error;
    }
  }

  async check(): Promise<void> {
    clearTimeout(this.#timer);
    this.#checking.abort();
    this.#checking = new AbortController();
    const superseded = this.#checking.signal;
    const signal = AbortSignal.any([superseded, AbortSignal.timeout(patienceMillis)]);
    try {
      const { client } = this;
      const [rights, collections] = await Promise.all([client.rights({ signal }), client.collections({ signal })]);
      if (superseded.aborted) return;
      this.#become("ready", rights, collections);
    } catch (error) {
      if (superseded.aborted) return;
      this.error = error;
      const status = this.#statusAfter(error);
      if (status === "down") this.#become(status, this.rights, this.collections);
      else this.#become(status, [], []);
    }
    const pause = pauseMillis[this.status];
    if (pause) this.#timer = setTimeout(() => this.check(), pause);
  }

  #statusAfter(error: unknown): Status {
    if (!(error instanceof SemblanceError)) return "down";
    if (error.code === "unauthorized") return this.token ? "refused" : "needs-token";
    // A static host may answer any path with the app's own page.
    return error.code === "not-found" || /not a Semblance server/.test(error.message) ? "absent" : "down";
  }

  /** Tells no one if nothing is new, since that would start searches again. */
  #become(status: Status, rights: Right[], collections: RemoteCollection[]): void {
    const sizes = collections.map(({ name, items, profile }) => [name, items, profile.name]);
    const described = JSON.stringify([status, rights, sizes]);
    if (described === this.#described) return;
    this.#described = described;
    if (status === "ready" && this.status !== "ready") this.arrivals++;
    this.status = status;
    this.rights = rights;
    this.collections = collections;
    this.changed();
  }
}
