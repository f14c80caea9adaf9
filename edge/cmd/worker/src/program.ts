// Starts the Go program, whose main.go describes its roles.
import { type Program, start } from "../../../adapter/adapter.js";
import runtime from "../dist/runtime.js";
import module from "../dist/worker.wasm";
import type { Env } from "./objects.js";

export type Role = "door" | "catalog" | "collection";

/** The variables and secrets, as JSON. */
function settingsOf(env: Env): string {
  const plain = Object.entries(env).filter(([, value]) => typeof value === "string" || typeof value === "number");
  return JSON.stringify(Object.fromEntries(plain.map(([name, value]) => [name, String(value)])));
}

export function startProgram(role: Role, env: Env, onCrash: (cause: unknown) => void, host?: object): Program {
  return start({ runtime, module, globals: { role, settings: settingsOf(env), host }, timers: role !== "door", onCrash });
}

/** It is held weakly, since objects may need the memory of the isolate. */
let door: WeakRef<{ settings: string; program: Program }> | undefined;

/** Answers as a server with no collections would, with no object and no body. */
export async function refuse(request: Request, env: Env): Promise<Response> {
  const settings = settingsOf(env);
  let current = door?.deref();
  if (current?.settings !== settings) {
    current = { settings, program: startProgram("door", env, () => (door = undefined)) };
    door = new WeakRef(current);
  }
  const headers = new Headers(request.headers);
  headers.set("Content-Length", "0");
  return current.program.fetch(new Request(request.url, { method: request.method, headers }));
}
