// What the reader has chosen. The three views follow it, and the address keeps it for a link.

import { NOBODY, gWithId, trace } from "trace.js";

export const state = {
  event: 0,         // the queues are shown as this event left them
  followed: NOBODY, // a G
  lanes: "p",
  arrows: true,
  theme: "",
  from: 0,          // the times at the timeline's edges
  to: 0,
};

const listeners = [];
let saving;

// Calls `listener` now, and whenever one of `keys` has changed.
export function watch(keys, listener) {
  listeners.push({ keys, listener });
  listener();
}

export function change(values) {
  const changed = Object.keys(values).filter(key => values[key] !== state[key]);
  Object.assign(state, values);
  for (const { keys, listener } of listeners)
    if (keys.some(key => changed.includes(key)))
      listener();
  clearTimeout(saving); // browsers limit how often the address may change
  saving = setTimeout(writeAddress, 300);
}

function writeAddress() {
  const fields = new URLSearchParams({
    lanes: state.lanes, event: state.event + 1, from: Math.round(state.from), to: Math.round(state.to),
  });
  if (state.followed !== NOBODY)
    fields.set("follow", trace.gs.id[state.followed]);
  history.replaceState(null, "", `#${fields}`);
}

// The address may be left over from another trace, so what does not fit this one is ignored.
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const number = name => parseInt(fields.get(name), 10);
  const fits = number("from") < Math.min(number("to"), trace.end) && number("to") > trace.start;
  return {
    lanes: ["m", "p", "g"].includes(fields.get("lanes")) ? fields.get("lanes") : "p",
    event: number("event") >= 1 && number("event") <= trace.lastEvent + 1 ? number("event") - 1 : 0,
    followed: gWithId(number("follow")),
    from: fits ? number("from") : trace.start,
    to: fits ? number("to") : trace.end,
  };
}
