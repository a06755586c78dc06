// Reads one photo on the unit, and shows each stage.
import { api } from "./api.js";
import { $, attempt, reading } from "./dom.js";

const MAX_MEGABYTES = 25; // as in unit_routes.py; checking here spares a slow upload

async function read(file) {
  $("#stages").hidden = true;
  $("#try-plates").replaceChildren();
  $("#try-summary").textContent = "";
  if (file.size > MAX_MEGABYTES * 2 ** 20) {
    throw new Error(`${file.name} is too large: the limit is ${MAX_MEGABYTES} MB.`);
  }
  $("#try-summary").textContent = "Reading…";
  const result = await api(`read?${new URLSearchParams({ name: file.name })}`, { method: "POST", body: file })
    .finally(() => ($("#try-summary").textContent = ""));
  const found = ["no plate", "1 plate"][result.plates.length] ?? `${result.plates.length} plates`;
  $("#try-summary").textContent = `${file.name}, ${result.width} × ${result.height}: ${found}`;
  $("#try-plates").replaceChildren(...result.plates.map((plate) => reading(plate, "card")));
  $("#sheet").src = result.stages;
  $("#stages").hidden = false;
}

$("#photo").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file) await attempt($("#try-view"), () => read(file));
  target.value = ""; // so that the same file can be chosen again
});
