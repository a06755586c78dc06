// Searching visits, and looking at and correcting one.
import { api } from "./api.js";
import { $, attempt, element, figure, hint, onSubmit, percent } from "./dom.js";

const LATEST = 4;
const PLATES_ACROSS_A_THUMBNAIL = 4.5;
const dialog = $("#visit");
let latestShown = "";
let older = null; // the parameters of the next page
let searches = 0;
let opened = null; // the id of the visit in the dialog

const pathOf = (visit) => `visits/${visit.id}`;
const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export async function showLatest() {
  try {
    const { visits } = await api(`visits?limit=${LATEST}`);
    // Drawing again fetches the pictures again, and a parked car's times change all day.
    const shown = JSON.stringify(visits.map((v) => [v.id, v.text, v.box, v.direction, v.lists]));
    if (shown !== latestShown) $("#latest").replaceChildren(...cards(visits, "No visits yet."));
    latestShown = shown;
  } catch (error) {
    $("#latest").replaceChildren(hint(error.message));
    latestShown = "";
  }
}

export function search() {
  const { plate, near, since, until } = Object.fromEntries(new FormData($("#search")));
  // The times are the browser's own, and "To" takes in its whole minute.
  const moment = (typed, seconds) => typed && new Date(Date.parse(typed) + seconds * 1000).toISOString();
  $("#results").replaceChildren();
  return showPage({ plate: plate.trim(), near: Boolean(near), since: moment(since, 0), until: moment(until, 60) });
}

function showPage(parameters) {
  const mine = ++searches;
  $("#older").hidden = true;
  return attempt($("#visits-view"), async () => {
    const { visits, before } = await api(`visits?${new URLSearchParams(parameters)}`);
    if (mine !== searches) return; // a later search has taken over
    $("#results").append(...cards(visits, "No visits match."));
    older = { ...parameters, before };
    $("#older").hidden = before === null;
  });
}

const cards = (visits, otherwise) => (visits.length ? visits.map(card) : [hint(otherwise)]);

function card(visit) {
  const pill = (text, kind = "") => element("span", { className: `pill ${kind}` }, text);
  const kindOf = (entry) => (entry.status !== "valid" ? "" : { allow: "good", watch: "warn" }[entry.list]);
  const time = element("span", { className: "hint" }, when(visit.first_seen));
  if (!visit.clock_synced) time.append(element("abbr", { title: "The clock was not synced" }, " (?)"));
  const facts = element(
    "span",
    { className: "facts" },
    element(
      "span",
      { className: "row" },
      element("span", { className: "plate" }, visit.text),
      ...visit.lists.map((entry) => pill(listName(entry), kindOf(entry))),
      visit.original_text && pill("corrected"),
    ),
    time,
    ...visit.lists.map(({ note }) => note && element("span", { className: "note" }, note)),
  );
  const made = element("button", { className: "visit", onclick: () => open(visit) }, thumbnail(visit), facts);
  made.dataset.id = visit.id;
  return made;
}

const listName = ({ list, status }) => (status === "valid" ? `${list} list` : `${list} list, ${status}`);

function thumbnail(visit) {
  const frame = element("span", { className: "thumb hint" });
  if (!visit.picture) return Object.assign(frame, { textContent: "No picture" });
  const picture = element("img", { loading: "lazy", alt: "", src: `api/${pathOf(visit)}/picture` });
  if (visit.box) picture.onload = () => zoomTo(picture, visit.box);
  frame.append(picture);
  return frame;
}

// Enlarges the picture round its plate, and keeps the plate in the thumbnail.
function zoomTo(picture, [x, y, width, height]) {
  const { naturalWidth, naturalHeight, style } = picture;
  const place = `${(100 * (x + width / 2)) / naturalWidth}% ${(100 * (y + height / 2)) / naturalHeight}%`;
  style.objectPosition = style.transformOrigin = place;
  style.scale = Math.max(naturalWidth / (PLATES_ACROSS_A_THUMBNAIL * Math.max(width, 3 * height)), 1);
}

function open(visit) {
  opened = visit.id;
  const picture = dialog.querySelector("img");
  picture.removeAttribute("src");
  picture.hidden = !visit.picture;
  if (visit.picture) picture.src = `api/${pathOf(visit)}/picture`;
  $("#correct").reset();
  describe(visit);
  dialog.showModal();
  attempt(dialog, async () => describe(await api(pathOf(visit)))); // it may have gone on since
}

function describe(visit) {
  if (visit.id !== opened) return;
  dialog.querySelector(".plate").textContent = visit.text;
  dialog.querySelector("dl").replaceChildren(
    figure("First seen", when(visit.first_seen)),
    figure("Last seen", visit.ended ? when(visit.last_seen) : "Still in view"),
    figure("Clock", visit.clock_synced ? null : "Not synced: the times may be wrong"),
    figure("Confidence", percent(visit.confidence)),
    figure("Direction", visit.direction),
    figure("Read as", visit.original_text),
    ...visit.lists.map((entry) => figure(listName(entry), entry.note || "No note", "wide")),
    ...Object.entries(visit.notes).map(([name, text]) => figure(name, text, "wide")),
  );
}

onSubmit($("#search"), $("#visits-view"), search);
$("#older").addEventListener("click", () => showPage(older));
onSubmit($("#correct"), dialog, async (json) => {
  const visit = await api(`visits/${opened}`, { method: "PATCH", json });
  describe(visit);
  $("#correct").reset();
  for (const stale of document.querySelectorAll(`.visit[data-id="${CSS.escape(visit.id)}"]`)) {
    stale.replaceWith(card(visit));
  }
});
