// A stand-in for your site's own upload route. It keeps the file, and adds it to the known photos.
import { mkdir, writeFile } from "node:fs/promises";
import { blob } from "node:stream/consumers";
import { initialize } from "semblance";

async function configureServer({ middlewares }) {
  const { VITE_SERVER, ADD_TOKEN } = process.env;
  const server = (await initialize()).connect(VITE_SERVER, { token: ADD_TOKEN });
  await mkdir("uploads", { recursive: true });

  async function keep(request) {
    const file = await blob(request);
    const id = await (await server.collection("known")).add(file);
    await writeFile(`uploads/${id}`, file.stream());
  }
  middlewares.use("/upload", (request, response, fail) => keep(request).then(() => response.end(), fail));
}

export default { plugins: [{ name: "upload", configureServer }] };
