// The timeline's arrows. Too many would hide the lanes, so those of a kind are drawn all or none.

import { AXIS_HEIGHT, runBand } from "paint.js";
import { colours } from "palette.js";
import { state } from "state.js";
import { NOBODY, causeOf, concerns, timeOf, trace, wakerOf } from "trace.js";

const HEAD = 7;

// A timer or a device has no lane among the Gs, so its arrow lies within the woken G's.
function lanesOf(arrows, i, lanes) {
  const to = lanes.laneOf(arrows.end[i]);
  const from = state.lanes === "g" ? wakerOf(arrows.start[i]) : arrows[state.lanes][i];
  return [from === NOBODY ? to : from, to];
}

// The arrows that begin or end in view, or null if they have less than `spacing` pixels each.
function arrowsInView(frame, { arrows, spacing, isWanted }) {
  const [from, to] = frame.scale.domain(), { time } = trace.events, { start, end } = arrows;
  const isShown = lane => {
    const { top } = runBand(frame, lane);
    return lane !== NOBODY && top > AXIS_HEIGHT - frame.lanes.height && top < frame.height;
  };
  const found = [];
  for (let i = 0; i < start.length && time[start[i]] <= to; i++) {
    if (time[end[i]] < from || (time[start[i]] < from && time[end[i]] > to) || !isWanted(i))
      continue;
    const [a, b] = lanesOf(arrows, i, frame.lanes);
    const isSeen = (time[start[i]] >= from && isShown(a)) || (time[end[i]] <= to && isShown(b));
    if (b !== NOBODY && isSeen && found.push(i) > frame.width / spacing)
      return null;
  }
  return found;
}

function paintArrow(frame, arrows, i, colour, weight) {
  const { pen, scale } = frame;
  const [a, b] = lanesOf(arrows, i, frame.lanes).map(lane => runBand(frame, lane));
  // A canvas cannot draw from millions of pixels away.
  const near = (value, size) => Math.max(-size, Math.min(value, 2 * size));
  const [x0, x1] = [arrows.start[i], arrows.end[i]].map(event => near(scale(timeOf(event)), frame.width));
  const y0 = near(a.top + (b.top < a.top ? 3 : a.height - 3), frame.height);
  const y1 = near(b.top + (b.top > a.top ? 1 : b.height - 1), frame.height);
  // It bends, so that it shows even where it joins a lane to itself or crosses another.
  const [bendX, bendY] = a.top === b.top ? [(x0 + x1) / 2, y0 + Math.min(18, 8 + (x1 - x0) / 6)]
    : [(x0 + x1) / 2 - Math.min(24, Math.abs(y1 - y0) / 4), (y0 + y1) / 2];
  const angle = Math.atan2(y1 - bendY, x1 - bendX), head = HEAD + weight;

  pen.strokeStyle = pen.fillStyle = colour;
  pen.lineWidth = weight;
  pen.beginPath();
  pen.moveTo(x0, y0);
  pen.quadraticCurveTo(bendX, bendY, x1 - Math.cos(angle) * 3, y1 - Math.sin(angle) * 3);
  pen.stroke();
  pen.beginPath();
  pen.arc(x0, y0, 1 + weight, 0, 2 * Math.PI);
  pen.moveTo(x1, y1);
  for (const turn of [-0.4, 0.4])
    pen.lineTo(x1 - Math.cos(angle + turn) * head, y1 - Math.sin(angle + turn) * head);
  pen.fill();
}

// How many Gs a steal took, unless it is just one.
function paintLoot(frame, i) {
  const { pen } = frame, event = trace.steals.start[i], text = String(trace.events.count[event]);
  if (text === "1")
    return;
  const [a, b] = lanesOf(trace.steals, i, frame.lanes).map(lane => runBand(frame, lane));
  const width = pen.measureText(text).width + 8, right = frame.scale(timeOf(event)) - 9;
  const middle = b.top + (b.top > a.top ? -10 : b.height + 10);
  pen.fillStyle = colours.steal;
  pen.beginPath();
  pen.roundRect(right - width, middle - 8, width, 15, 7);
  pen.fill();
  pen.fillStyle = colours.card;
  pen.fillText(text, right - width + 4, middle);
}

// Among the Gs' lanes, a wake by a timer or a device would only repeat the wait that is drawn.
function isWantedWake(i, isStart) {
  const event = trace.wakes.start[i];
  return (causeOf(event) === "NEW") === isStart && concerns(event, state.followed)
    && (state.lanes !== "g" || wakerOf(event) !== NOBODY);
}

// The arrow of the current event is always drawn. Returns a note on those that were left out.
export function paintArrows(frame) {
  const wake = { arrows: trace.wakes, colour: colours.wake, weight: 1, alpha: 0.6 };
  const kinds = {
    starts: { ...wake, spacing: 48, isWanted: i => isWantedWake(i, true) },
    wakes: { ...wake, spacing: 16, isWanted: i => isWantedWake(i, false) },
    steals: { arrows: trace.steals, colour: colours.steal, weight: 1.75, alpha: 1, spacing: 24, isWanted: () => true },
  };
  if (state.lanes === "g")
    delete kinds.steals;

  const crowded = [];
  for (const [name, kind] of state.arrows ? Object.entries(kinds) : []) {
    const { arrows, colour, weight } = kind, found = arrowsInView(frame, kind);
    if (!found)
      crowded.push(name);
    frame.pen.globalAlpha = kind.alpha;
    for (const i of found || [])
      paintArrow(frame, arrows, i, colour, weight);
    frame.pen.globalAlpha = 1;

    const current = Math.max(arrows.start.indexOf(state.event), arrows.end.indexOf(state.event));
    if (current >= 0 && lanesOf(arrows, current, frame.lanes)[1] !== NOBODY)
      paintArrow(frame, arrows, current, colour, weight + 1);
    if (name === "steals" && found)
      found.filter(i => i === current || found.length < frame.width / 160).forEach(i => paintLoot(frame, i));
  }
  return crowded.length ? `Too many ${new Intl.ListFormat("en-GB").format(crowded)} to draw: zoom in.` : "";
}
