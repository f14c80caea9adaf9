// Sets an example up by the commands in its README.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { test as base, root } from "./fixtures";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

export const test = base.extend({
  /** Runs an example's commands in a copy of it, with free ports for those that it names. */
  follow: async ({ folder }, use) => {
    const clone = mkdtempSync(join(folder, "clone-"));
    for (const built of ["bin", "dist", "edge", "node_modules"]) symlinkSync(join(root, built), join(clone, built));
    const shells = [];
    await use(async (name, photos, ready = "Local") => {
      const cwd = join(clone, "examples", name);
      mkdirSync(cwd, { recursive: true });
      for (const file of readdirSync(join(root, "examples", name)).filter((file) => /^\w+\.[\w.]+$/.test(file))) {
        cpSync(join(root, "examples", name, file), join(cwd, file));
      }
      let readme = readFileSync(join(cwd, "README.md"), "utf8");
      for (const port of new Set(readme.match(/(?<=:)\d{4}\b/g)))
        readme = readme.replaceAll(new RegExp(`\\b${port}\\b`, "g"), await freePort());
      const env = {
        ...process.env,
        PHOTOS: photos,
        PATH: join(root, "bin") + delimiter + process.env.PATH,
        npm_config_offline: "true",
      };
      const shell = spawn("sh", ["-ec", `exec 2>&1\n${readme.match(/```sh\n(.*?)```/s)[1]}wait`], {
        cwd,
        env,
        detached: true,
      });
      shells.push(shell);
      let said = "";
      await new Promise((resolve, reject) => {
        shell.stdout.on("data", (text) => {
          said += text;
          if (said.includes(ready)) resolve();
        });
        shell.on("exit", () => reject(new Error(said)));
      });
      return { cwd, url: readme.match(/Open (http:\S+\d)/)[1] };
    });
    for (const shell of shells) if (shell.exitCode === null) process.kill(-shell.pid, "SIGKILL");
    rmSync(clone, { recursive: true, maxRetries: 5 });
  },
});

/** Every request of a page and its workers that goes over the network. */
export function listen(context) {
  const sent = [];
  context.on("request", (request) => request.url().startsWith("http") && sent.push(request));
  return sent;
}
