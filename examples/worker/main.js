import { initialize } from "semblance";

const [input, status, list] = document.querySelectorAll("input, [role=status], ol");
const connecting = initialize().then((semblance) => semblance.connect("/", { token: import.meta.env.VITE_TOKEN }));

function entry({ id }) {
  const item = document.createElement("li");
  item.append(
    Object.assign(new Image(), { src: `photos/${id.split("/").map(encodeURIComponent).join("/")}`, alt: id }),
  );
  return item;
}

input.onchange = async () => {
  const [file] = input.files;
  if (!file) return;
  input.disabled = true;
  status.textContent = "Searching…";
  try {
    const photos = await (await connecting).collection("photos");
    const { results, stats } = await photos.search(file, { n: 12 });
    list.replaceChildren(...results.map(entry));
    status.textContent = `The ${results.length} most alike of ${stats.items}`;
  } catch (error) {
    status.textContent = error.message;
  }
  input.disabled = false;
};
