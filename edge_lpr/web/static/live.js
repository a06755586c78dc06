// The camera's view with its boxes and zone, and the figures to aim by.
import { api, repeat } from "./api.js";
import { $, element, reading } from "./dom.js";
import { showLatest } from "./visits.js";

const STALE_SECONDS = 3;
let scene = { zone: null, masks: [] };
let draft = null; // the corners of a zone that is being drawn

export function start(signal) {
  let after = "";
  repeat(signal, async () => {
    try {
      const live = await api(`live?after=${after}`);
      if (live.frame) {
        showFrame(live.frame);
        after = live.frame.number;
      }
      scene = live;
      drawShapes();
      $("#live-notice").textContent = notice(live.age_s);
      return live.next_in_s;
    } catch (error) {
      $("#live-notice").textContent = error.message;
      return 2;
    }
  });
  repeat(signal, () => showLatest().then(() => 3));
}

function notice(age) {
  if (age === null) return "Waiting for the camera. Health says why.";
  return age > STALE_SECONDS ? `No new picture for ${Math.round(age)} s. Health says why.` : "";
}

function showFrame(frame) {
  Object.assign($("#live-picture"), { src: frame.picture, hidden: false });
  Object.assign($("#detail-picture"), { src: frame.detail.picture, hidden: false });
  $("#screen").classList.add("filled");
  $("#screen").style.setProperty("--aspect", frame.width / frame.height);
  $("#frame-size").textContent = `${frame.width} × ${frame.height}`;
  $("#detail-sharpness").textContent = `Sharpness ${frame.detail.sharpness ?? "–"}`;
  $("#boxes").replaceChildren(...frame.plates.map((plate) => box(plate, frame)));
  // A car is gone in a second or two, so its figures stay until the next one comes.
  if (frame.plates.length) $("#live-plates").replaceChildren(...frame.plates.map((plate) => reading(plate)));
  $("#plates-title").textContent = frame.plates.length ? "In view" : "Last in view";
}

function box({ text, box: [x, y, width, height] }, frame) {
  const made = element("div", { className: "box" }, element("span", {}, text));
  Object.assign(made.style, {
    left: `${(100 * x) / frame.width}%`,
    top: `${(100 * y) / frame.height}%`,
    width: `${(100 * width) / frame.width}%`,
    height: `${(100 * height) / frame.height}%`,
  });
  return made;
}

function polygon(corners, className) {
  const made = document.createElementNS($("#shapes").namespaceURI, "polygon");
  made.setAttribute("points", corners.join(" "));
  made.setAttribute("class", className);
  return made;
}

function drawShapes() {
  $("#shapes").replaceChildren(
    ...(scene.zone ? [polygon(scene.zone, "zone")] : []),
    ...scene.masks.map((mask) => polygon(mask, "mask")),
    ...(draft ? [polygon(draft, "draft"), ...draft.map((at) => polygon([at, at], "corner"))] : []),
  );
}

function setDraft(corners) {
  draft = corners;
  $("#screen").classList.toggle("drawing", draft !== null);
  $("#zone-draft").hidden = !draft;
  $("#draw-zone").textContent = draft ? "Stop drawing" : "Draw a zone";
  $("#zone-text").textContent = `zone = ${JSON.stringify(draft).replaceAll(",", ", ")}`;
  drawShapes();
}

$("#draw-zone").addEventListener("click", () => setDraft(draft ? null : []));
$("#screen").addEventListener("click", (event) => {
  if (!draft) return;
  const { left, top, width, height } = $("#screen").getBoundingClientRect();
  const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
  setDraft([...draft, shares.map((share) => Math.min(Math.max(Number(share.toFixed(2)), 0), 1))]);
});
