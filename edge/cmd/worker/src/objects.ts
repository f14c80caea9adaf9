// The Durable Objects, and what they lend to Go as `host`. host.go is the other side.
import { DurableObject } from "cloudflare:workers";
import { drain, type Program } from "../../../adapter/adapter.js";
import { type Role, refuse, startProgram } from "./program.js";

export interface Env {
  CATALOG: DurableObjectNamespace<Catalog>;
  COLLECTION: DurableObjectNamespace<Collection>;
  WARM_SECONDS?: number | string;
}

/** The path by which a collection's object reaches its shards. index.ts never passes it on. */
const internal = "/internal";

type Bytes = Uint8Array<ArrayBuffer>;
type Statement = [sql: string, ...values: (string | number | Bytes)[]];

function hostOf({ storage }: DurableObjectState, env: Env) {
  const catalog = () => env.CATALOG.getByName("catalog");
  return {
    state: () => storage.kv.get("state"),
    setState: (state: string) => storage.kv.put("state", state),
    erase: () => storage.deleteAll(),
    blob: (statement: Statement) =>
      new Uint8Array(
        (storage.sql
          .exec(...statement)
          .raw()
          .next().value?.[0] as ArrayBuffer | null) ?? [],
      ),
    transact(statements: Statement[]) {
      try {
        storage.transactionSync(() => {
          for (const statement of statements) storage.sql.exec(...statement);
        });
      } finally {
        for (const value of statements.flat()) if (value instanceof Uint8Array) value.buffer.transfer(0);
      }
    },
    peek: async (object: string) => ({ ...(await env.COLLECTION.getByName(object).peek()) }),
    async send(object: string, method: string, body: Bytes) {
      const response = await env.COLLECTION.getByName(object).fetch(`https://object${internal}`, { method, body });
      body.buffer.transfer(0);
      if (!response.ok) throw new Error(await response.text());
      return response.bytes();
    },
    setListed: async (name: string, listed: boolean) => catalog().setListed(name, listed),
    listed: async () => JSON.stringify(await catalog().listed()),
  };
}

abstract class GoObject extends DurableObject<Env> {
  protected abstract role: Role;
  protected program?: Program;
  #keepAwake?: number;

  override async fetch(request: Request): Promise<Response> {
    // After a crash the platform makes the object anew, and it reads its storage again.
    this.program ??= startProgram(
      this.role,
      this.env,
      (cause) => this.ctx.abort(String(cause)),
      hostOf(this.ctx, this.env),
    );
    // An object with a timer is not put to sleep, which would cost the next request a cold start.
    clearTimeout(this.#keepAwake ?? null);
    this.#keepAwake = setTimeout(() => {}, 1000 * Number(this.env.WARM_SECONDS ?? 0));
    return this.program.fetch(request);
  }
}

/** Keeps the names of the collections, and answers the routes that name none. */
export class Catalog extends GoObject {
  protected role: Role = "catalog";

  setListed(name: string, listed: boolean): void {
    if (listed) this.ctx.storage.kv.put(name, true);
    else this.ctx.storage.kv.delete(name);
  }

  listed(): string[] {
    return [...this.ctx.storage.kv.list()].map(([name]) => name);
  }
}

/** A collection, or one shard of one. */
export class Collection extends GoObject {
  protected role: Role = "collection";

  peek(): { state?: string; memory: number } {
    return { state: this.ctx.storage.kv.get("state"), memory: this.program?.memory.buffer.byteLength ?? 0 };
  }

  override async fetch(request: Request): Promise<Response> {
    // A name that is no collection's is not worth a Go instance, unless it may become one.
    if (!this.program && !this.peek().state && new URL(request.url).pathname !== internal) {
      const refusal = await refuse(request, this.env);
      // With no body, a creation that is allowed gets as far as 400.
      if (request.method !== "PUT" || refusal.status !== 400) return drain(request).then(() => refusal);
    }
    return super.fetch(request);
  }
}
