// The trace that webpage.py packed into the page. history.py explains stays, places and arrows.
// Gs are numbered from 0 here, in the order of their ids.

import { byId } from "format.js";

export const NOBODY = -1;

// The facts, and a table of typed arrays for each of: events, gs, gStays, mStays, wakes, steals.
export const trace = JSON.parse(byId("facts").textContent);

const numberOfId = new Map();

export async function loadColumns() {
  const text = atob(byId("columns").textContent), packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++)
    packed[i] = text.charCodeAt(i);
  const unpacked = new Response(packed).body.pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(unpacked).arrayBuffer();
  for (const [table, column, type, offset, length] of trace.layout)
    trace[table] = { ...trace[table], [column]: new window[type](buffer, offset, length) };

  trace.gs.id.forEach((id, g) => numberOfId.set(id, g));
  trace.lastEvent = trace.events.time.length - 1;
  trace.start = timeOf(0);
  trace.end = timeOf(trace.lastEvent);
}

// A stay that never ends lasts until the event after the last.
export const timeOf = event => trace.events.time[Math.min(event, trace.lastEvent)];
export const kindOf = event => trace.kinds[trace.events.kind[event]];
export const causeOf = event => trace.causes[trace.events.cause[event]];

export const gWithId = id => numberOfId.has(id) ? numberOfId.get(id) : NOBODY;
export const idOf = g => `G${trace.gs.id[g]}`;

// Spells out the characters that cannot be seen, or that would reorder the text around them.
export const visible = text => text.replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
  character => `\\u{${character.codePointAt(0).toString(16)}}`);

export const nameOf = g => visible(trace.names[g]);
export const labelOf = g => trace.names[g] ? `${idOf(g)} ${nameOf(g)}` : idOf(g);

// The G that started or woke the G of this event, if one did.
export function wakerOf(event) {
  const cause = causeOf(event);
  return cause === "NEW" || cause === "BY_G" ? gWithId(trace.events.other[event]) : NOBODY;
}

// With NOBODY for g, every event does.
export const concerns = (event, g) => g === NOBODY || trace.events.g[event] === g || wakerOf(event) === g;

// Whether this event and the next are moves of one batch, as when half of a queue is stolen.
export function batchGoesOn(event) {
  const { kind, cause, m, target } = trace.events;
  return kindOf(event) === "MOVE" && trace.events.count[event] > 1
    && [kind, cause, m, target].every(column => column[event] === column[event + 1]);
}

// The event's G with those that moved just before it in a batch, or the Gs that a steal will move.
export function gsOfEvent(event) {
  let first = event, last = event;
  if (kindOf(event) === "STEAL") {
    first = last = event + 1;
    while (batchGoesOn(last))
      last++;
  }
  while (batchGoesOn(first - 1))
    first--;
  return trace.events.g.subarray(first, last + 1);
}

export function eventsOfKind(kind) {
  const code = Number(Object.keys(trace.kinds).find(key => trace.kinds[key] === kind));
  const kinds = trace.events.kind, found = [];
  for (let event = kinds.indexOf(code); event >= 0; event = kinds.indexOf(code, event + 1))
    found.push(event);
  return found;
}

// Calls visit(who, place, since, until, stay) for each stay, in the order in which they began.
export function forEachStay({ who, place, since, until }, visit) {
  for (let stay = 0; stay < who.length; stay++)
    visit(who[stay], trace.places[place[stay]], since[stay], until[stay], stay);
}

// The P whose queue this place is, or NOBODY.
export const queueOwner = ({ queue }) => queue && queue.kind !== "PINNED" ? queue.owner : NOBODY;
