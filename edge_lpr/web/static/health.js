// The state in the header, and the Health section.
import { api, repeat } from "./api.js";
import { $, element, figure } from "./dom.js";

export function start(signal) {
  repeat(signal, async () => {
    try {
      show(await api("health"));
    } catch (error) {
      setState("Offline", "bad");
      $("#problems").replaceChildren(message("page", error.message, "bad"));
      $("#figures").replaceChildren();
    }
    return 5;
  });
}

function show(health) {
  const problems = Object.entries(health.problems).map(([part, text]) => message(part, text, "bad"));
  const notices = Object.entries(health.notices).map(([part, text]) => message(part, text, "warn"));
  $("#unit").textContent = health.unit_id;
  document.title = `${health.unit_id} · edge-lpr`;
  if (health.ok) setState("Working", "good");
  else setState(problems.length === 1 ? "1 problem" : `${problems.length} problems`, "bad");
  $("#problems").replaceChildren(...problems, ...notices);

  const withUnit = (value, unit) => (value === null ? null : `${value} ${unit}`);
  const figures = {
    "Frames a second": health.frames_per_second,
    "Reading a frame": withUnit(health.read_ms, "ms"),
    "Newest frame": withUnit(health.last_frame_age_s, "s ago"),
    "Frames read": `${health.frames_read.toLocaleString()} of ${health.frames.toLocaleString()}`,
    "Visits since start": health.visits.toLocaleString(),
    "Running for": duration(health.uptime_s),
    Clock: { true: "Synced", false: "Not synced" }[health.clock_synced],
    "Disk free": withUnit(health.disk_free_gb, "GB"),
    Temperature: withUnit(health.temperature_c, "°C"),
    Source: health.source,
    Engine: health.engine,
    Version: health.version,
  };
  $("#figures").replaceChildren(...Object.entries(figures).map(([name, value]) => figure(name, value, "card")));
}

function setState(text, kind) {
  Object.assign($("#state"), { textContent: text, className: `pill ${kind}` });
}

function message(part, text, kind) {
  return element("p", { className: `card ${kind}` }, element("strong", {}, `${part}: `), text);
}

function duration(seconds) {
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} hours` : `${Math.floor(seconds / 86_400)} days`;
}
