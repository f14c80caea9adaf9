// Prints a made-up price for each photo, as lines for `semblance index --meta`.
import { readdirSync, statSync } from "node:fs";
import { sep } from "node:path";

const paths = readdirSync("public/photos", { recursive: true });
const files = paths.filter((path) => statSync(`public/photos/${path}`).isFile()).sort();
for (const [i, path] of files.entries()) {
  console.log(JSON.stringify({ id: path.replaceAll(sep, "/"), price: 5 + ((i * 37) % 95) }));
}
