import { initialize } from "semblance";

const $ = (selector) => document.querySelector(selector);
const urlOf = (id) => `photos/${encodeURI(id).replace(/[#?]/g, encodeURIComponent)}`;

const pageSize = 18;
const firstPhotos = 60;
const opening = initialize().then((semblance) => semblance.archive("photos.sma"));

/** What the visitor has chosen, and the work of showing it. */
let query;
let offset = 0;
let showing;

function say(text) {
  $("[role=status]").textContent = text;
}

function show(items) {
  const tiles = items.map(({ id, meta }) => {
    const tile = $("template").content.firstChild.cloneNode(true);
    Object.assign(tile.firstChild, { src: urlOf(id), alt: id });
    tile.lastChild.textContent = `£${meta.price}`;
    tile.onclick = () => choose({ id }, urlOf(id));
    return tile;
  });
  $("main").replaceChildren(...tiles);
}

async function showSome(archive, filter, signal) {
  const first = [];
  for await (const item of archive.list({ filter })) {
    first.push(item);
    if (first.length === firstPhotos) break;
  }
  signal.throwIfAborted();
  show(first);
  say("Choose a photo to see more like it.");
}

async function showAlike(archive, filter, signal) {
  say("Searching…");
  const showPage = (results) => show(results.slice(0, pageSize));
  // One more than a page tells whether there is another.
  const { results } = await archive.search(query, { n: pageSize + 1, offset, filter, signal, onResults: showPage });
  showPage(results);
  $("nav").hidden = false;
  $("#previous").disabled = offset === 0;
  $("#next").disabled = results.length <= pageSize;
  say("More like this");
}

async function turnTo(newOffset) {
  offset = newOffset;
  showing?.abort();
  showing = new AbortController();
  const { signal } = showing;
  const most = $("[type=number]").valueAsNumber;
  const filter = Number.isNaN(most) ? {} : { price: { lte: most } };
  try {
    await (query ? showAlike : showSome)(await opening, filter, signal);
  } catch (error) {
    if (!signal.aborted) say(error.message);
  }
}

function choose(newQuery, src) {
  query = newQuery;
  Object.assign($("#chosen"), { src, hidden: false });
  scrollTo(0, 0);
  turnTo(0);
}

$("[type=file]").onchange = ({ target }) => {
  const [file] = target.files;
  if (file) choose(file, URL.createObjectURL(file));
};
$("[type=number]").oninput = () => turnTo(0);
$("#previous").onclick = () => turnTo(Math.max(0, offset - pageSize));
$("#next").onclick = () => turnTo(offset + pageSize);
turnTo(0);
