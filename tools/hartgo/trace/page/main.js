// Loads the trace, starts the views, and gives each button its key.

import { byId, duration, element, plural } from "format.js";
import { setTheme } from "palette.js";
import { startPicture } from "picture.js";
import { change, readAddress, state, watch } from "state.js";
import { startStepper } from "stepper.js";
import { startTable } from "table.js";
import { show, startTimeline } from "timeline.js";
import { loadColumns, trace, visible } from "trace.js";

const STEP_KEYS = ["ArrowLeft", "ArrowRight", "Home", "End"];

// A field keeps the keys that it has a use for, until Escape leaves it.
function pressButtonFor(press) {
  const { target } = press, key = press.key.length === 1 ? press.key.toLowerCase() : press.key;
  if (key === "Escape")
    target.blur();
  const hasShortcutModifier = (press.ctrlKey || press.metaKey || press.altKey) && !press.getModifierState("AltGraph");
  const scrollsSideways = target.matches(".wide") && target.scrollWidth > target.clientWidth;
  if (hasShortcutModifier || target.type === "search" || (scrollsSideways && STEP_KEYS.includes(key)))
    return;
  const button = [...document.querySelectorAll("[data-key]")].find(each => each.dataset.key.split(" ").includes(key));
  if (button) {
    press.preventDefault();
    button.click();
  }
}

function startTheme() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => change({ theme: prefersDark.matches ? "dark" : "light" });
  state.theme = prefersDark.matches ? "dark" : "light";
  byId("theme").onclick = () => change({ theme: state.theme === "dark" ? "light" : "dark" });
  watch(["theme"], () => setTheme(state.theme));
}

function showSummary() {
  byId("summary").textContent = `${plural(trace.harts, "M")}, ${plural(trace.ps, "P")} and `
    + `${plural(trace.names.length, "G")} for ${duration(trace.end - trace.start)} · ${trace.options}`;
  byId("notices").append(...trace.warnings.map(text => element("li", {}, visible(text))));
}

async function start() {
  startTheme();
  await loadColumns();
  Object.assign(state, readAddress());
  showSummary();
  startTimeline();
  startStepper();
  startPicture();
  startTable();
  addEventListener("keydown", pressButtonFor);
  addEventListener("hashchange", () => {
    const { from, to, ...choices } = readAddress();
    change(choices);
    show(from, to);
  });
}

start().catch(error => {
  byId("summary").textContent = `This trace cannot be shown: ${error.message}`;
  document.querySelector("main").hidden = true;
  throw error;
}).finally(() => document.body.removeAttribute("aria-busy"));
