// Starts the Go program, whose main.go describes its roles.
import { type Program, start } from "../../../adapter/adapter.js";
import runtime from "../dist/runtime.js";
import module from "../dist/worker.wasm";

export type Role = "refusal" | "catalog" | "collection";

/** The variables and secrets, as JSON. */
function settingsOf(env: object): string {
  const plain = Object.entries(env).filter(([, value]) => typeof value === "string" || typeof value === "number");
  return JSON.stringify(Object.fromEntries(plain.map(([name, value]) => [name, String(value)])));
}

export function startProgram(role: Role, env: object, onCrash: (cause: unknown) => void, host?: object): Program {
  const globals = { role, settings: settingsOf(env), host };
  return start({ runtime, module, globals, timers: role !== "refusal", onCrash });
}

/** The program that only refuses. It is held weakly, since objects may need the memory of the isolate. */
let refuser: WeakRef<{ settings: string; program: Program }> | undefined;

function forgetRefuser(): void {
  refuser = undefined;
}

/** Answers as a server with no collections would, with no object and no body. */
export async function refuse(request: Request, env: object): Promise<Response> {
  const settings = settingsOf(env);
  let current = refuser?.deref();
  if (current?.settings !== settings) {
    current = { settings, program: startProgram("refusal", env, forgetRefuser) };
    refuser = new WeakRef(current);
  }
  const headers = new Headers(request.headers);
  headers.set("Content-Length", "0");
  return current.program.fetch(new Request(request.url, { method: request.method, headers }));
}
