// Builds elements. Strings always become text nodes, never markup.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const hint = (text) => element("p", { className: "hint" }, text);
export const percent = (share) => `${Math.floor(share * 100)}%`;

// A name and its value, for a <dl>. Nothing, if there is no value.
export function figure(name, value, className = "") {
  if (value === null || value === undefined) return "";
  return element("div", { className }, element("dt", {}, name), element("dd", {}, String(value)));
}

// Runs an action, and puts any failure in the container's error line.
export async function attempt(container, action) {
  const line = container.querySelector(".error");
  line.textContent = "";
  try {
    await action();
  } catch (error) {
    line.textContent = error.message;
  }
}

export function onSubmit(form, container, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(container, () => action(Object.fromEntries(new FormData(form))));
  });
}

// One plate as the reader saw it, with the figures to aim by.
export function reading(plate, className = "") {
  return element(
    "div",
    { className: `reading ${className}` },
    element("img", { src: plate.picture, alt: "The plate, enlarged" }),
    element("span", { className: "plate" }, plate.text),
    element(
      "dl",
      {},
      figure("Width", `${plate.box[2]} px`),
      figure("Sharpness", plate.sharpness ?? "–"),
      figure("Confidence", percent(plate.confidence)),
    ),
    element("p", { className: plate.advice ? "warn" : "good" }, plate.advice ?? "Wide and sharp enough."),
  );
}
