// The HTTP API. Media is turned into signatures before anything is sent.
import type {
  Abortable,
  Answer,
  Bytes,
  Client,
  ClientOptions,
  ErrorCode,
  Filter,
  ItemJSON,
  Listed,
  Profile,
  Query,
  RemoteCollection,
  Right,
  Source,
} from "../../index.js";
import { allowOnly, coded, fetchOrExplain, idsOf, invalid, SemblanceError, text, urlOf } from "../errors.js";
import { adding } from "./adding.js";
import { searchOptions } from "./collection.js";
import { filterJSON, fromJSON, metaJSON, toBase64 } from "./json.js";
import type { Link } from "./link.js";
import { profileOf } from "./profiles.js";
import { isStored, matchQueryOf, signatureOf } from "./source.js";

interface Described {
  name: string;
  profile: Profile;
  items: number;
}

interface Call {
  json?: unknown;
  binary?: Bytes;
  query?: Record<string, string | number | undefined>;
  signal?: AbortSignal;
}

const codes: Record<number, ErrorCode> = {
  400: "invalid-input",
  401: "unauthorized",
  403: "unauthorized",
  404: "not-found",
  409: "conflict",
  413: "invalid-input",
  422: "invalid-input",
};

function segment(name: string): string {
  // No escape keeps these from being read as steps along the path.
  if (/^\.{0,2}$/.test(name)) throw invalid("id", `"${name}" cannot be part of a URL`);
  return encodeURIComponent(name);
}

function abortable(options: Abortable = {}): Abortable {
  allowOnly(options, "signal");
  return options;
}

async function ifFound<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof SemblanceError && error.code === "not-found") return undefined;
    throw error;
  }
}

export function connect(link: Link, address: string | URL, clientOptions: ClientOptions): Client {
  allowOnly(clientOptions, "token");
  const { token } = clientOptions;
  const root = urlOf(address, globalThis.location?.href);
  root.pathname = root.pathname.replace(/\/?$/, "/");
  const routeOf = (path: string[]) => new URL(["v1/collections", ...path.map(segment)].join("/"), root);

  async function send(
    method: string,
    path: string[],
    { json, binary, query = {}, signal }: Call = {},
  ): Promise<Response> {
    const url = routeOf(path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
    if (binary || json) headers.set("Content-Type", binary ? "application/octet-stream" : "application/json");
    const response = await fetchOrExplain(url, {
      method,
      headers,
      signal,
      body: binary ?? JSON.stringify(json),
    });
    if (response.ok) return response;
    const problem = await response.json().catch(() => undefined);
    throw new SemblanceError(
      codes[response.status] ?? "server",
      problem?.detail ?? `the server answered ${response.status}`,
    );
  }

  async function ask<T>(method: string, path: string[], call: Call = {}): Promise<T> {
    return (await send(method, path, call)).json().catch((cause) => {
      call.signal?.throwIfAborted();
      throw coded("server", cause, "the answer is not a Semblance server's: ");
    });
  }

  async function remote({ name, items, profile: described }: Described): Promise<RemoteCollection> {
    const profile = await profileOf(link, described);
    // Even `{ bytes }` is read here first, since those might be a file's.
    const checkedBytes = async (source: Source, signal?: AbortSignal) =>
      (await signatureOf(link, source, { profile, signal })).bytes;

    async function searchCall(query: Query, settings: Call["query"], filter?: Filter, signal?: AbortSignal) {
      if (isStored(query)) return { json: { id: text("id", query.id), filter, ...settings } };
      const binary = await checkedBytes(query, signal);
      // A binary body is quickest. But a filter may be too long for a URL, and would be left in proxies' logs.
      return filter ? { json: { binary: toBase64(binary), filter, ...settings } } : { binary, query: settings };
    }
    return {
      name,
      items,
      profile,
      ...adding(link, {
        profile,
        put: async (batch, signal) =>
          send("POST", [name, "items"], { binary: await link.plain("label", { items: batch }), signal }),
      }),
      count: async () => (await ask<Described>("GET", [name])).items,
      url: (id, what) => routeOf([name, "items", id, what]).href,
      fetch: async (id, what, options) => (await send("GET", [name, "items", id, what], abortable(options))).blob(),

      async remove(ids) {
        await send("POST", [name, "delete"], { json: { ids: idsOf(ids) } });
      },

      async get(id) {
        const item = await ifFound(ask<ItemJSON>("GET", [name, "items", text("id", id)]));
        return item && { id, meta: item.meta ?? {}, signature: await fromJSON(link, item) };
      },

      async patch(id, meta) {
        await send("PATCH", [name, "items", text("id", id)], { json: { meta: JSON.parse(metaJSON(meta)) } });
      },

      async *list(options = {}) {
        allowOnly(options, "filter");
        const filter = options.filter === undefined ? undefined : filterJSON(options.filter);
        let after: string | undefined;
        do {
          const page: { items: Listed[]; next?: string } = await ask("GET", [name, "items"], {
            query: { after, filter, limit: 200 },
          });
          yield* page.items;
          after = page.next;
        } while (after);
      },

      async search(query, options = {}) {
        allowOnly(options, ...searchOptions);
        const { signal, filter, ...settings } = options;
        filterJSON(filter); // JSON would drop an undefined value, and so admit everything
        const call = await searchCall(query, settings, filter, signal);
        const { results, stats } = await ask<Answer>("POST", [name, "search"], { ...call, signal });
        return { results, stats };
      },

      async match(source, options) {
        const { signal } = abortable(options);
        const { bytes: binary } = await matchQueryOf(link, source, { profile, signal });
        return (await ask<{ match: boolean }>("POST", [name, "match"], { binary, signal })).match;
      },
    };
  }

  return {
    rights: async (options) => (await ask<{ can: Right[] }>("GET", [], abortable(options))).can,
    collections: async (options) =>
      Promise.all((await ask<{ collections: Described[] }>("GET", [], abortable(options))).collections.map(remote)),
    collection: async (name, options) => remote(await ask("GET", [name], abortable(options))),

    async createCollection(name, spec = "image", options) {
      const existing = await ifFound(ask<Described>("GET", [name], abortable(options)));
      const { media, dims, fingerprints, longestSide, ...profile } = await profileOf(link, spec, existing?.profile);
      return remote(await ask("PUT", [name], { json: { profile }, ...abortable(options) }));
    },

    async deleteCollection(name, options) {
      await send("DELETE", [name], abortable(options));
    },
  };
}
