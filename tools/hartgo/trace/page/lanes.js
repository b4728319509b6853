// The timeline's three sets of lanes: what is in each, and where on it an event lies.
//
// Lane i is drawn from track i of `runs` and `pauses`, whose items are stays of Gs, of `searches`
// and `awake`, stays of Ms, of `interrupts`, and of `lengths`, whose items are numbers of Gs. A set
// may lack any but `runs`.

import { Tracks } from "tracks.js";
import { NOBODY, eventsOfKind, forEachStay, labelOf, queueOwner, timeOf, trace } from "trace.js";

// laneOf(place, who) gives a stay's lane, or NOBODY to leave it out.
function tracksOfStays(stays, laneCount, laneOf) {
  return new Tracks(laneCount, add => forEachStay(stays, (who, place, since, until, stay) => {
    const lane = laneOf(place, who);
    if (lane !== NOBODY)
      add(lane, timeOf(since), timeOf(until), stay);
  }));
}

function hartTracks(letter, laneCount) {
  const lanesOf = wanted => place => place.state === wanted ? place[letter] : NOBODY;
  return {
    runs: tracksOfStays(trace.gStays, laneCount, lanesOf("running")),
    searches: tracksOfStays(trace.mStays, laneCount, lanesOf("searching")),
    awake: tracksOfStays(trace.mStays, laneCount, lanesOf("awake")),
    laneOf: event => trace.events[letter][event],
  };
}

// Track p adds up the queues of P p, and the last track all the other queues.
function queueLengths() {
  const { source, target } = trace.events;
  const trackOf = trace.places.map(place => queueOwner(place) === NOBODY ? trace.ps : queueOwner(place));
  const steals = new Set(eventsOfKind("STEAL")), gaps = new Set(eventsOfKind("LOST"));
  return new Tracks(trace.ps + 1, add => {
    const lengths = new Uint32Array(trace.ps + 1), since = new Float64Array(trace.ps + 1);
    const grow = (track, by, time) => {
      if (lengths[track] && time > since[track])
        add(track, since[track], time, lengths[track]);
      lengths[track] += by;
      since[track] = time;
    };
    for (let event = 0; event <= trace.lastEvent; event++) {
      const time = timeOf(event);
      if (source[event] !== NOBODY && !steals.has(event))
        grow(trackOf[source[event]], -1, time);
      if (target[event] !== NOBODY)
        grow(trackOf[target[event]], 1, time);
      if (event === trace.lastEvent || gaps.has(event))
        lengths.forEach((length, track) => grow(track, -length, time));
    }
  });
}

// One track, for what crosses all lanes: from each event of a kind to the next event that ends it.
export function spansFrom(kind, isEnd) {
  return new Tracks(1, add => eventsOfKind(kind).forEach(start => {
    let end = start + 1;
    while (end < trace.lastEvent && !isEnd(end))
      end++;
    add(0, timeOf(start), timeOf(end), start);
  }));
}

const MAKERS = {
  m() {
    const interrupts = eventsOfKind("INTERRUPT");
    return {
      ...hartTracks("m", trace.harts), count: trace.harts, height: 40, label: m => `M${m}`,
      interrupts: new Tracks(trace.harts, add => interrupts.forEach(
        event => add(trace.events.m[event], timeOf(event), timeOf(event), event))),
    };
  },
  p() {
    const lengths = queueLengths();
    return {
      ...hartTracks("p", trace.ps + 1), count: trace.ps + 1, height: 52, lengths,
      longest: lengths.items.reduce((a, b) => Math.max(a, b), 1),
      label: p => p < trace.ps ? `P${p}` : "shared",
    };
  },
  g() {
    const count = trace.names.length;
    const tracks = isRun => tracksOfStays(trace.gStays, count,
      (place, g) => (place.state === "running") === isRun ? g : NOBODY);
    return {
      count, height: count > 8 ? 22 : 34, label: labelOf, runs: tracks(true), pauses: tracks(false),
      laneOf: event => trace.events.g[event],
    };
  },
};

const made = {};

export function lanesBy(letter) {
  made[letter] = made[letter] || MAKERS[letter]();
  return made[letter];
}
