// Signs in, and runs the section that the address names.
import { api } from "./api.js";
import { $, onSubmit } from "./dom.js";
import * as health from "./health.js";
import * as live from "./live.js";
import "./photo.js";
import * as visits from "./visits.js";

const SECTIONS = ["live", "visits", "try", "health"];
let polling = new AbortController();

function showSection() {
  polling.abort();
  // A hidden tab asks for nothing, so it costs the unit nothing.
  if ($("#app").hidden || document.hidden) return;
  polling = new AbortController();
  const current = SECTIONS.find((name) => location.hash === `#${name}`) ?? "live";
  for (const name of SECTIONS) {
    $(`#${name}-view`).hidden = name !== current;
    $(`nav a[href="#${name}"]`).ariaCurrent = name === current ? "page" : null;
  }
  health.start(polling.signal);
  if (current === "live") live.start(polling.signal);
}

function openSection() {
  showSection();
  if (!$("#app").hidden && !$("#visits-view").hidden) visits.search();
}

function setSignedIn(signedIn) {
  $("#app").hidden = !signedIn;
  $("#sign-in").hidden = signedIn;
  $("#visit").close();
  $("#sign-in").reset();
  if (!signedIn) $("#sign-in input").focus();
  openSection();
}

onSubmit($("#sign-in"), $("#sign-in"), async (json) => {
  await api("session", { method: "POST", json });
  setSignedIn(true);
});
$("#sign-out").addEventListener("click", () =>
  // Reloading leaves no plate behind in the document.
  api("session", { method: "DELETE" }).finally(() => location.reload()),
);
document.addEventListener("signed-out", () => $("#app").hidden || setSignedIn(false));
document.addEventListener("visibilitychange", showSection);
window.addEventListener("hashchange", openSection);

api("health").then(() => setSignedIn(true), () => setSignedIn(false));
