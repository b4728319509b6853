// The picture of every M, P and queue, as the current event left them.

import { byId, count, element } from "format.js";
import { colourOfG } from "palette.js";
import { change, state, watch } from "state.js";
import { NOBODY, eventsOfKind, gsOfEvent, idOf, labelOf, queueOwner, trace } from "trace.js";
import { firstAbove } from "tracks.js";

const HEADINGS = { WOKEN: "woken", FOLLOWERS: "followers", INTERRUPTED: "interrupted",
                   RUNNEXT: "runnext", RING: "ring, front first", POLICY: "policy queue, front first" };
const LONG_QUEUES = ["RING", "POLICY"];

let gStays, columns, moved, resizings, firstGap;

// For each place, who is there. The Gs' stays are in queue order, so one pass gives every queue
// front first. That takes a few milliseconds at a million events, whichever event came before.
function occupants({ who, place, since, until }, event) {
  const found = trace.places.map(() => []);
  for (let stay = 0; stay < who.length; stay++)
    if (until[stay] > event && since[stay] <= event)
      found[place[stay]].push(who[stay]);
  return trace.places.map((each, i) => ({ ...each, who: found[i] }));
}

export function chip(g, text = idOf(g), tag = "span") {
  const made = element(tag, { className: "g", title: labelOf(g) }, text);
  made.style.background = colourOfG(g);
  made.onclick = () => change({ followed: g === state.followed ? NOBODY : g });
  return made;
}

function markedChip(g, text) {
  const made = chip(g, text);
  made.classList.toggle("moved", moved.has(g));
  made.classList.toggle("followed", g === state.followed);
  return made;
}

// A long queue shows its front, its back, and the Gs that the reader is watching.
function queue(gs, room, text = idOf) {
  const watched = [trace.events.g[state.event], state.followed].map(g => gs.indexOf(g));
  const front = d3.range(gs.length <= room ? gs.length : Math.max(1, room - 3)); // the rest takes about 3
  const shown = [...new Set([...front, ...watched, gs.length - 1])].filter(i => i >= 0).sort((a, b) => a - b);
  const box = element("div", { className: "queue" });
  shown.forEach((index, i) => {
    const skipped = index - (i ? shown[i - 1] + 1 : 0);
    if (skipped)
      box.append(element("small", {}, `${count(skipped)} more`));
    box.append(markedChip(gs[index], text(gs[index])));
  });
  box.dataset.length = gs.length;
  return box;
}

const note = text => element("small", {}, text);
const bare = (...children) => element("div", { className: "queue bare" }, ...children);
const shape = (letter, id, isIdle) =>
  element("span", { className: isIdle ? `${letter} idle` : letter }, `${letter.toUpperCase()}${id}`);

// What an M is doing: its G, or a few words.
function activity(hart, gPlaces) {
  const run = gPlaces.find(place => place.state === "running" && place.m === hart.m && place.who.length);
  if (run)
    return [markedChip(run.who[0], labelOf(run.who[0])), ...run.detail ? [note(run.detail)] : []];
  return [note({ awake: "scheduling", searching: "looking for work", asleep: "asleep" }[hart.state])];
}

function whyWithoutM(p, queues, harts) {
  const resizing = resizings[firstAbove(resizings, state.event) - 1];
  if (p >= trace.events.count[resizing])
    return "not in use";
  if (state.event >= firstGap && harts.length < trace.harts)
    return "not known";
  return queues.some(place => place.who.length) ? "waiting for an M" : "idle";
}

function pRow(p, harts, gPlaces, room) {
  const hart = harts.find(each => each.p === p);
  const queues = gPlaces.filter(place => queueOwner(place) === p);
  const cells = [hart ? shape("m", hart.m) : "", shape("p", p, !hart),
                 bare(...hart ? activity(hart, gPlaces) : [note(whyWithoutM(p, queues, harts))])];
  for (const kind of columns) {
    const place = queues.find(each => each.queue.kind === kind);
    const box = queue(place ? place.who : [], LONG_QUEUES.includes(kind) ? room : 2);
    box.dataset.queue = `${kind} ${p}`;
    cells.push(box);
  }
  if (!LONG_QUEUES.includes(columns[columns.length - 1]))
    cells.push(""); // the last cell takes the spare width
  return element("tr", {}, ...cells.map(cell => element("td", {}, cell)));
}

function otherRows(harts, gPlaces, room) {
  const rows = [];
  const add = (title, box) => rows.push(element("dt", {}, title), element("dd", {}, box));
  const gsOf = ({ who }) => queue(who, room, who.length <= room / 3 ? labelOf : idOf);

  for (const place of gPlaces.filter(each => each.queue && queueOwner(each) === NOBODY)) {
    const box = gsOf(place);
    box.dataset.queue = `${place.queue.kind} ${place.queue.owner}`;
    add(place.queue.name.replace(/^the /, ""), box);
  }
  const spare = harts.filter(hart => hart.p === NOBODY);
  if (spare.length)
    add("Ms without a P", bare(...spare.flatMap(
      hart => [shape("m", hart.m, hart.state === "asleep"), ...activity(hart, gPlaces)])));
  for (const place of gPlaces.filter(each => !each.queue && each.state !== "running" && each.who.length)) {
    const title = { waiting: `waiting: ${place.detail}`, unstarted: "not started" }[place.state];
    add(title || place.detail, gsOf(place));
  }
  return rows;
}

function drawPicture() {
  const harts = occupants(trace.mStays, state.event).filter(place => place.who.length).sort((a, b) => a.m - b.m);
  const gPlaces = occupants(gStays, state.event).filter(place => place.queue || place.who.length);
  const width = byId("picture").clientWidth, chipWidth = 19 + 8.5 * idOf(trace.names.length - 1).length;
  moved = new Set(gsOfEvent(state.event));
  // Many Ps get few chips each, which keeps a step quick.
  const room = (used, most) => Math.max(4, Math.min(most, Math.floor((width - used) / chipWidth)));
  const ringRoom = room(190 + 66 * columns.length, Math.floor(400 / trace.ps));

  const headings = ["", "", "running", ...columns.map(kind => HEADINGS[kind])];
  byId("ps").replaceChildren(element("tr", {}, ...headings.map(text => element("th", { scope: "col" }, text))),
                             ...d3.range(trace.ps).map(p => pRow(p, harts, gPlaces, ringRoom)));
  byId("others").replaceChildren(...otherRows(harts, gPlaces, room(260, 40)));
}

export function startPicture() {
  const { order } = trace.gStays;
  resizings = eventsOfKind("GOMAXPROCS");
  [firstGap = Infinity] = eventsOfKind("LOST");
  gStays = {};
  for (const name of ["who", "place", "since", "until"]) {
    const column = trace.gStays[name];
    gStays[name] = Int32Array.from(order).map(stay => column[stay]);
  }

  // The go policy's own queues are shown even if they stay empty, and the others once they are used.
  const used = trace.places.filter(place => queueOwner(place) !== NOBODY).map(place => place.queue.kind);
  columns = Object.keys(HEADINGS).filter(
    kind => used.includes(kind) || (trace.policy === "go" && ["RUNNEXT", "RING"].includes(kind)));
  watch(["event", "followed"], drawPicture);
  addEventListener("resize", drawPicture);
}
