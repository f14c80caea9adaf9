// Starts the Go program, whose main.go describes its roles.
import { type Program, start } from "../../../adapter/adapter.js";
import runtime from "../dist/runtime.js";
import module from "../dist/worker.wasm";
import type { Env } from "./objects.js";

export type Role = "door" | "catalog" | "collection";

export function startProgram(role: Role, env: Env, onCrash: (cause: unknown) => void, host?: object): Program {
  const settings = JSON.stringify(env, (name, value) => (name && typeof value === "object" ? undefined : name ? String(value) : value));
  return start({ runtime, module, globals: { role, settings, host }, timers: role !== "door", onCrash });
}

/** It is held weakly, since objects may need the memory of the isolate. */
let door: WeakRef<{ env: Env; program: Program }> | undefined;

/** Answers as a server with no collections would, with no object and no body. */
export async function refuse(request: Request, env: Env): Promise<Response> {
  let current = door?.deref();
  if (current?.env !== env) {
    current = { env, program: startProgram("door", env, () => (door = undefined)) };
    door = new WeakRef(current);
  }
  const headers = new Headers(request.headers);
  headers.set("Content-Length", "0");
  return current.program.fetch(new Request(request.url, { method: request.method, headers }));
}
