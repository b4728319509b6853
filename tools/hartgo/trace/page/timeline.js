// The timeline's size, zoom, scrolling and pointer. paint.js and arrows.js draw it.

import { paintArrows } from "arrows.js";
import { byId, count, duration } from "format.js";
import { lanesBy, spansFrom } from "lanes.js";
import { AXIS_HEIGHT, paintCursor, paintLanes, paintMargins, runBand } from "paint.js";
import { change, state, watch } from "state.js";
import { NOBODY, kindOf, labelOf, timeOf, trace } from "trace.js";
import { firstAbove } from "tracks.js";

const SHORTEST_VIEW = 100; // ns
const MARGIN = 0.015;      // of the trace's length, before and after it

const scroller = byId("lanes"), canvas = scroller.querySelector("canvas"), tip = byId("tip");
const zoom = d3.zoom();
let gaps, halts, isDrawDue = false;

const labelWidth = () => state.lanes !== "g" ? 56 : Math.min(140, Math.round(scroller.clientWidth / 5));

// From a time to an x on the canvas, when zoomed all the way out.
function wholeScale() {
  const length = Math.max(trace.end - trace.start, SHORTEST_VIEW);
  return d3.scaleLinear()
    .domain([trace.start - MARGIN * length, trace.start + (1 + MARGIN) * length])
    .range([labelWidth(), scroller.clientWidth]);
}

function makeFrame() {
  const left = labelWidth(), width = scroller.clientWidth - left, { from, to } = state;
  return {
    pen: canvas.getContext("2d"), lanes: lanesBy(state.lanes), gaps, halts, left, width,
    height: scroller.clientHeight, scroll: scroller.scrollTop, from, nsPerPixel: (to - from) / width,
    scale: d3.scaleLinear().domain([from, to]).range([0, width]),
  };
}

export function draw() {
  const frame = makeFrame(), ratio = devicePixelRatio;
  isDrawDue = false;
  canvas.width = Math.round(scroller.clientWidth * ratio);
  canvas.height = Math.round(frame.height * ratio);
  canvas.style.height = `${frame.height}px`;
  frame.pen.setTransform(ratio, 0, 0, ratio, frame.left * ratio, 0);
  paintLanes(frame);
  byId("arrow-note").textContent = paintArrows(frame);
  paintMargins(frame);
  paintCursor(frame);
}

function drawSoon() {
  if (!isDrawDue)
    requestAnimationFrame(draw);
  isDrawDue = true;
}

// Shows these times, or the nearest that the zoom's limits allow.
export function show(from, to) {
  const whole = wholeScale(), [left, right] = whole.range(), [first, last] = whole.domain();
  const extent = [[left, 0], [right, 1]];
  zoom.extent(extent).translateExtent(extent).scaleExtent([1, (last - first) / SHORTEST_VIEW]);
  const length = Math.min(Math.max(to - from, SHORTEST_VIEW), last - first);
  const start = Math.min(Math.max((from + to - length) / 2, first), last - length);
  const factor = (last - first) / length;
  const isWhole = from <= trace.start && to >= trace.end;
  d3.select(canvas).call(zoom.transform, isWhole ? d3.zoomIdentity
    : d3.zoomIdentity.translate(left - factor * whole(start), 0).scale(factor));
}

// About the current event if it is in view, and else about the middle.
function zoomBy(factor) {
  const { from, to } = state, now = timeOf(state.event);
  const pivot = now >= from && now <= to ? now : (from + to) / 2;
  show(pivot - (pivot - from) / factor, pivot + (to - pivot) / factor);
}

function panBy(share) {
  const shift = share * (state.to - state.from);
  show(state.from + shift, state.to + shift);
}

function zoomToEvent() {
  const now = timeOf(state.event);
  const reach = Math.max(now - timeOf(Math.max(state.event - 15, 0)), timeOf(state.event + 15) - now);
  show(now - reach, now + reach);
}

function revealLane(lane) {
  const { height } = lanesBy(state.lanes), top = lane * height - scroller.scrollTop;
  if (lane !== NOBODY && (top < 0 || top + height > scroller.clientHeight - AXIS_HEIGHT))
    scroller.scrollTop += top - (scroller.clientHeight - AXIS_HEIGHT - height) / 2;
}

function revealEvent() {
  const now = timeOf(state.event), half = (state.to - state.from) / 2;
  // The view's ends come back from the zoom a hair off, which must not count as out of view.
  if (now < Math.round(state.from) || now > Math.round(state.to))
    show(now - half, now + half);
  revealLane(lanesBy(state.lanes).laneOf(state.event));
}

// The time under the pointer, with the G's stay or the queue length that is drawn there.
function pointedAt({ offsetX, offsetY }) {
  const frame = makeFrame(), { runs, pauses, lengths, count: laneCount, height } = frame.lanes;
  const time = frame.scale.invert(offsetX - frame.left);
  const lane = Math.floor((offsetY - AXIS_HEIGHT + frame.scroll) / height);
  if (offsetY < AXIS_HEIGHT || offsetX < frame.left || lane >= laneCount)
    return { time };
  const itemOf = tracks => tracks && tracks.items[tracks.spanNear(lane, time, frame.nsPerPixel)];
  const band = runBand(frame, lane), run = itemOf(runs);
  if (lengths && offsetY > band.top + band.height)
    return { time, length: itemOf(lengths) || 0 };
  return { time, stay: run === undefined ? itemOf(pauses) : run };
}

function describeStay(stay) {
  const { who, place, since, until } = trace.gStays, where = trace.places[place[stay]];
  const hart = where.m === NOBODY ? "" : `on M${where.m} with ${where.p === NOBODY ? "no P" : `P${where.p}`}`;
  return `${labelOf(who[stay])}\n${where.state} ${hart} ${where.detail}\n`
    + `for ${duration(timeOf(until[stay]) - timeOf(since[stay]))}`;
}

function showTip(pointer) {
  const { stay, length } = pointedAt(pointer);
  tip.hidden = stay === undefined && !length;
  if (tip.hidden)
    return;
  tip.textContent = length ? `${count(length)} queued` : describeStay(stay);
  tip.style.left = `${Math.max(0, Math.min(pointer.clientX + 12, innerWidth - tip.offsetWidth - 24))}px`;
  tip.style.top = `${pointer.clientY + 16}px`;
}

const eventAt = time => Math.max(firstAbove(trace.events.time, time) - 1, 0);

function goKeepingView(event) {
  const { from, to } = state, { scrollTop } = scroller;
  change({ event });
  show(from, to);
  scroller.scrollTop = scrollTop;
}

function goToPointer(pointer) {
  const { time, stay } = pointedAt(pointer);
  const began = stay === undefined ? NOBODY : trace.gStays.since[stay];
  // To the start of what was clicked, if that is in view.
  goKeepingView(began !== NOBODY && timeOf(began) >= state.from ? began : eventAt(time));
}

function layOut() {
  const lanes = lanesBy(state.lanes);
  byId("lanes-height").style.height = `${AXIS_HEIGHT + lanes.count * lanes.height + 6}px`;
  show(state.from, state.to);
  drawSoon();
}

function showLanes() {
  for (const button of document.querySelectorAll("[data-lanes]"))
    button.setAttribute("aria-pressed", button.dataset.lanes === state.lanes);
  for (const entry of document.querySelectorAll("[data-for]"))
    entry.hidden = !entry.dataset.for.includes(state.lanes);
  layOut();
  revealLane(state.lanes === "g" && state.followed !== NOBODY ? state.followed
    : lanesBy(state.lanes).laneOf(state.event));
}

export function startTimeline() {
  gaps = spansFrom("LOST", () => true);
  halts = spansFrom("WORLD_STOP", event => ["WORLD_START", "WORLD_STOP", "LOST"].includes(kindOf(event)));
  byId("halt-legend").hidden = halts.isEmpty(0);

  // A plain wheel is left to scroll the lanes and the page. A pinch arrives as Ctrl and the wheel.
  zoom.filter(() => d3.event.type === "wheel" ? d3.event.ctrlKey || d3.event.metaKey : !d3.event.button)
    .clickDistance(3)
    .on("zoom", () => {
      const [from, to] = d3.event.transform.rescaleX(wholeScale()).domain();
      tip.hidden = true;
      change({ from, to });
    });
  d3.select(canvas).call(zoom);
  Object.assign(canvas, { onmousemove: showTip, onclick: goToPointer, onmouseleave: () => { tip.hidden = true; } });
  scroller.onscroll = drawSoon;
  new ResizeObserver(layOut).observe(scroller);

  byId("zoom-in").onclick = () => zoomBy(2);
  byId("zoom-out").onclick = () => zoomBy(0.5);
  byId("pan-left").onclick = () => panBy(-0.2);
  byId("pan-right").onclick = () => panBy(0.2);
  byId("zoom-event").onclick = zoomToEvent;
  byId("zoom-all").onclick = () => show(trace.start, trace.end);
  byId("to-view").onclick = () => goKeepingView(eventAt((state.from + state.to) / 2));
  byId("arrows").onclick = () => change({ arrows: !state.arrows });
  for (const button of document.querySelectorAll("[data-lanes]"))
    button.onclick = () => change({ lanes: button.dataset.lanes });

  const { from, to } = state;
  watch(["lanes"], showLanes);
  watch(["event"], revealEvent);
  watch(["followed"], () => state.lanes === "g" && revealLane(state.followed));
  watch(["arrows"], () => byId("arrows").setAttribute("aria-pressed", state.arrows));
  watch(["event", "followed", "arrows", "theme", "from", "to"], drawSoon);
  show(from, to); // a link's view, even if its event lies outside
}
