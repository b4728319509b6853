// Draws one frame of the timeline: the axis, the lanes in view, and the gaps.

import { count, moment } from "format.js";
import { colourOfG, colours } from "palette.js";
import { state } from "state.js";
import { NOBODY, idOf, labelOf, timeOf, trace } from "trace.js";

export const AXIS_HEIGHT = 24;
const FONT = "12px system-ui, sans-serif";
const PADDING = 4;
const RUN_HEIGHT = 22; // where there is more to a lane than its runs

// A frame has: pen, lanes, gaps, halts, left (the labels' width), width (the rest), height, scroll,
// from, nsPerPixel and scale, which turns a time into an x. The pen's x is 0 where the labels end.
export const laneTop = (frame, lane) => AXIS_HEIGHT + lane * frame.lanes.height - frame.scroll;

// Where a lane's runs are drawn. Interrupts go above them, and queue lengths below.
export function runBand(frame, lane) {
  const { height, lengths, interrupts } = frame.lanes;
  const top = laneTop(frame, lane) + (interrupts ? 11 : PADDING - 1);
  return { top, height: lengths || interrupts ? RUN_HEIGHT : height - 2 * PADDING + 2 };
}

function fill({ pen }, colour, left, top, width, height) {
  pen.fillStyle = colour;
  pen.fillRect(left, top, width, height);
}

// Writes the first of the texts that fits.
function caption({ pen }, colour, left, right, middle, ...texts) {
  const text = texts.find(each => pen.measureText(each).width <= right - left - 6);
  pen.fillStyle = colour;
  if (text)
    pen.fillText(text, left + 3, middle + 1);
}

function paintRuns(frame, lane, { top, height }) {
  const { who, place } = trace.gStays;
  frame.lanes.runs.visit(lane, frame, (stay, left, right) => {
    const g = who[stay], isDim = state.followed !== NOBODY && state.followed !== g && state.lanes !== "g";
    if (isDim)
      fill(frame, colours.card, left, top, right - left, height);
    frame.pen.globalAlpha = isDim ? 0.35 : 1;
    fill(frame, colourOfG(g), left, top, right - left - (right - left > 3 ? 1 : 0), height);
    frame.pen.globalAlpha = 1;
    if (right - left < 20)
      return;
    const { m, detail } = trace.places[place[stay]];
    const texts = state.lanes === "g" ? [`on M${m} ${detail}`, `on M${m}`, `M${m}`]
      : [`${labelOf(g)} ${detail}`, labelOf(g), idOf(g)];
    caption(frame, isDim ? colours.text : colours.ink, left, right, top + height / 2, ...texts);
  });
}

function paintPauses(frame, lane, { top, height }) {
  frame.lanes.pauses.visit(lane, frame, (stay, left, right) => {
    const place = trace.places[trace.gStays.place[stay]], middle = top + height / 2;
    const isRunnable = place.state === "runnable", text = place.detail || "not started";
    if (isRunnable)
      fill(frame, colours.runnable, left, top + height - 7, right - left, 7);
    else
      fill(frame, colours.waiting, left, top + height - 2, right - left, 2);
    if (right - left >= 40 && (!isRunnable || height > 20))
      caption(frame, colours.quiet, left, right, middle - (isRunnable ? 4 : 2), text);
  });
}

function paintLengths(frame, lane, band) {
  const { lengths, longest, height } = frame.lanes;
  const bottom = laneTop(frame, lane) + height - 2, room = bottom - band.top - band.height - 2;
  lengths.visit(lane, frame, (length, left, right) => {
    const bar = Math.max(2, room * length / Math.max(longest, 4));
    frame.pen.globalAlpha = 0.45;
    fill(frame, colours.length, left, bottom - bar, right - left, bar);
    frame.pen.globalAlpha = 1;
    if (right - left >= 24)
      caption(frame, colours.text, left + 2, right, bottom - room / 2,
              right - left >= 120 ? `${count(length)} queued` : count(length));
  });
}

function paintLane(frame, lane) {
  const { pauses, searches, awake, interrupts, lengths } = frame.lanes, band = runBand(frame, lane);
  if (pauses)
    paintPauses(frame, lane, band);
  if (lengths)
    paintLengths(frame, lane, band);
  if (awake) // it shows where no run covers it
    awake.visit(lane, frame, (stay, left, right) =>
      fill(frame, colours.waiting, left, band.top + band.height / 2 - 1, right - left, 2));
  if (searches)
    searches.visit(lane, frame, (stay, left, right) =>
      fill(frame, colours.searching, left, band.top + 6, right - left, band.height - 12));
  if (interrupts)
    interrupts.visit(lane, frame, (event, left) => fill(frame, colours.quiet, left, band.top - 8, 1, 7));
  paintRuns(frame, lane, band);
}

function paintGaps(frame) {
  frame.gaps.visit(0, frame, (event, left, right) => {
    fill(frame, colours.warning, left, 0, right - left, frame.height);
    fill(frame, colours.steal, left, 0, 2, frame.height);
    caption(frame, colours.text, left + 2, right, AXIS_HEIGHT + 14,
            `${count(trace.events.count[event])} events lost`, "lost");
  });
}

function forLanesInView(frame, visit) {
  const first = Math.floor(frame.scroll / frame.lanes.height);
  for (let lane = first; lane < frame.lanes.count && laneTop(frame, lane) < frame.height; lane++)
    visit(lane, laneTop(frame, lane));
}

// Fewer ticks when they have many digits.
function ticksOf({ scale, width }) {
  const [from, to] = scale.domain();
  const wanted = Math.max(2, width / (100 + 8 * Math.log10(Math.max(to / (to - from), 1))));
  const step = Math.max(1, d3.tickStep(from, to, wanted));
  return scale.ticks(wanted).filter(Number.isInteger).map(time => [scale(time), moment(time, step, to)]);
}

export function paintLanes(frame) {
  const { pen, lanes, width, height } = frame;
  pen.font = FONT;
  pen.textBaseline = "middle";
  fill(frame, colours.card, 0, 0, width, height);
  forLanesInView(frame, (lane, top) => lane % 2 || fill(frame, colours.stripe, 0, top, width, lanes.height));
  for (const [x] of ticksOf(frame))
    fill(frame, colours.rule, Math.floor(x), 0, 1, height);
  frame.halts.visit(0, frame, (event, left, right) => fill(frame, colours.halt, left, 0, right - left, height));
  forLanesInView(frame, lane => paintLane(frame, lane));
  paintGaps(frame);
}

// These cover what the lanes and the arrows drew outside their area.
export function paintMargins(frame) {
  const { pen, lanes, left, width, height } = frame;
  fill(frame, colours.card, -left, 0, left, height);
  pen.font = `600 ${FONT}`;
  forLanesInView(frame, (lane, top) => {
    if (lane % 2 === 0)
      fill(frame, colours.stripe, -left, top, left, lanes.height);
    const isG = state.lanes === "g", band = runBand(frame, lane), label = lanes.label(lane);
    caption(frame, isG && lane === state.followed ? colours.accent : colours.text, -left, 0,
            band.top + band.height / 2, label, `${label.slice(0, 15)}…`, `${label.slice(0, 9)}…`,
            label.split(" ")[0]);
  });
  pen.font = FONT;
  fill(frame, colours.card, -left, 0, left + width, AXIS_HEIGHT);
  fill(frame, colours.rule, -left, AXIS_HEIGHT - 1, left + width, 1);
  for (const [x, text] of ticksOf(frame)) {
    fill(frame, colours.rule, Math.floor(x), 4, 1, AXIS_HEIGHT - 4);
    caption(frame, colours.quiet, x + 1, width, 9, text);
  }
}

export function paintCursor(frame) {
  const { pen } = frame, x = Math.floor(frame.scale(timeOf(state.event)));
  if (x < 0 || x > frame.width)
    return;
  fill(frame, colours.accent, x - 0.5, AXIS_HEIGHT, 1.5, frame.height);
  pen.beginPath();
  pen.moveTo(x - 6, AXIS_HEIGHT - 7);
  pen.lineTo(x + 6, AXIS_HEIGHT - 7);
  pen.lineTo(x, AXIS_HEIGHT + 1);
  pen.fill();
}
