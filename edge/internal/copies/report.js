const names = document.getElementById("names");
const count = document.getElementById("count");

/** Whether a file holds just what its group's first file does. The first has no relation. */
const isLikeFirst = (file) => ["", "identical", "same"].includes(file.dataset.relation);

/** Chooses the files that hold nothing which the keeper lacks. */
function chooseSafeFiles(group) {
  const keeper = group.querySelector(".keep:checked").closest("figure");
  for (const file of group.querySelectorAll("figure")) {
    const box = file.querySelector(".list");
    box.disabled = file === keeper;
    box.checked = file !== keeper && isLikeFirst(file) && isLikeFirst(keeper);
  }
}

function chosenNames() {
  const chosen = [...document.querySelectorAll(".list:checked")];
  // A name that starts with a dash could pass for a flag.
  return chosen.map((box) => JSON.parse(box.closest("figure").dataset.name).replace(/^-/, "./-"));
}

function showList() {
  const all = chosenNames();
  // Half of a name that holds a line break could be the name of another file.
  const lines = all.filter((name) => !/[\r\n]/.test(name));
  names.value = lines.map((name) => `${name}\n`).join("");
  count.textContent = `Files chosen: ${all.length}.`;
  if (lines.length < all.length) count.textContent += " Names with line breaks are only in the list for xargs -0.";
}

function save(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  link.download = name;
  link.click();
}

for (const group of document.querySelectorAll(".group")) {
  chooseSafeFiles(group);
  group.addEventListener("change", ({ target }) => {
    if (target.matches(".keep")) chooseSafeFiles(group);
    showList();
  });
}
showList();

document.getElementById("save-lines").addEventListener("click", () => save("copies.txt", names.value));
document.getElementById("save-nul").addEventListener("click", () => {
  const ended = chosenNames().map((name) => `${name}\0`);
  save("copies-nul.txt", ended.join(""));
});

// One recording plays at a time.
const pauseOthers = ({ target }) => {
  for (const player of document.querySelectorAll("audio, video")) if (player !== target) player.pause();
};
document.addEventListener("play", pauseOthers, { capture: true });
