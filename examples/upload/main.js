import { initialize } from "semblance";

const { VITE_SERVER, VITE_MATCH_TOKEN } = import.meta.env;
const [form, input, preview, status, button] = document.querySelectorAll("form, input, img, [role=status], button");
const starting = initialize();
let checking;

function say(textContent, { warning = false, action } = {}) {
  Object.assign(status, { textContent, className: warning ? "warning" : "" });
  Object.assign(button, { textContent: action ?? "Upload", disabled: !action });
}

input.onchange = async () => {
  checking?.abort();
  checking = new AbortController();
  const { signal } = checking;
  const [file] = input.files;
  URL.revokeObjectURL(preview.src);
  preview.hidden = !file;
  if (!file) return say("");
  preview.src = URL.createObjectURL(file);
  say("Checking…");
  try {
    const known = await (await starting)
      .connect(VITE_SERVER, { token: VITE_MATCH_TOKEN })
      .collection("known", { signal });
    if (await known.match(file, { signal }))
      say("We seem to have this photo already.", { warning: true, action: "Upload anyway" });
    else say("This photo is new to us.", { action: "Upload" });
  } catch (error) {
    if (!signal.aborted) say(`It could not be checked: ${error.message}`, { warning: true, action: "Upload anyway" });
  }
};

form.onsubmit = async (event) => {
  event.preventDefault();
  say("Uploading…");
  const response = await fetch("upload", { method: "POST", body: input.files[0] }).catch(() => undefined);
  if (response?.ok) say("Uploaded. Thank you.");
  else say("The upload failed.", { warning: true, action: "Try again" });
};
