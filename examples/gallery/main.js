import { initialize } from "semblance";

const $ = (selector) => document.querySelector(selector);
const say = (text) => ($("[role=status]").textContent = text);
const urlOf = (id) => `photos/${encodeURI(id).replace(/[#?]/g, encodeURIComponent)}`;
addEventListener("unhandledrejection", ({ reason }) => reason.name === "AbortError" || say(reason.message));

const opening = initialize().then((semblance) => semblance.archive("photos.sma"));
let searching;

function show(items) {
  const tiles = items.map(({ id }) => {
    const tile = $("template").content.firstChild.cloneNode(true);
    Object.assign(tile.firstChild, { src: urlOf(id), alt: id });
    tile.onclick = () => showLike({ id }, urlOf(id));
    return tile;
  });
  $("main").replaceChildren(...tiles);
}

async function showLike(query, src) {
  searching?.abort();
  searching = new AbortController();
  const { signal } = searching;
  Object.assign($("#chosen"), { src, hidden: false });
  scrollTo(0, 0);
  say("Searching…");
  const { results } = await (await opening).search(query, { n: 18, signal, onResults: show });
  show(results);
  say("More like this");
}

$("input").onchange = ({ target }) =>
  target.files[0] && showLike(target.files[0], URL.createObjectURL(target.files[0]));

opening.then(async (archive) => {
  const first = [];
  for await (const item of archive.list()) if (first.push(item) === 60) break;
  if (searching) return;
  show(first);
  say("Choose a photo to see more like it.");
});
