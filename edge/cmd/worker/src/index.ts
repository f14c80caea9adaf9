// Sends each request to the object that should answer it. The routes themselves are Go's.
import { drain } from "../../../adapter/adapter.js";
import { Catalog, Collection, type Env } from "./objects.js";
import { refuse } from "./program.js";
import { unavailable } from "./unavailable.js";

export { Catalog, Collection };

/** Only whether some secret holds the token: Go decides what it may do. */
async function hasToken(request: Request, env: Env): Promise<boolean> {
  const given = /^Bearer +(\S+)$/i.exec(request.headers.get("Authorization") ?? "")?.[1];
  if (!given) return false;
  const secrets = Object.entries(env).filter(([name]) => name.startsWith("TOKEN_"));
  const tokens = [given, ...secrets.map(([, secret]) => String(secret).trim().split(/\s/)[0])];
  const [wanted, ...known] = await Promise.all(
    tokens.map((token) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(token))),
  );
  return known.some((hash) => wanted && crypto.subtle.timingSafeEqual(wanted, hash));
}

function objectFor(path: string, env: Env): Fetcher | undefined {
  if (path === "/v1/collections" || path === "/metrics") return env.CATALOG.getByName("catalog");
  // A long comparison must not hold up the list of collections.
  if (path === "/v1/compare") return env.CATALOG.getByName("compare");
  const name = /^\/v1\/collections\/([^/]{1,768})(\/|$)/.exec(path)?.[1];
  try {
    return name ? env.COLLECTION.getByName(`collection/${decodeURIComponent(name)}`) : undefined;
  } catch {
    return undefined;
  }
}

export default {
  async fetch(request, env) {
    try {
      const object = (await hasToken(request, env)) && objectFor(new URL(request.url).pathname, env);
      if (object) return await object.fetch(request);
      await drain(request);
      return await refuse(request, env);
    } catch (cause) {
      console.error(cause);
      // Go decides which sites may read an answer, and its refusal of the same request shows what it decided.
      const refusal = await refuse(request, env).catch(() => undefined);
      return unavailable(cause, refusal?.headers);
    }
  },
} satisfies ExportedHandler<Env>;
