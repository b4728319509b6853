// Each G's times, as a textbook defines them. A G arrives when it first becomes runnable.

import { eventsOfKind, forEachStay, kindOf, timeOf, trace } from "trace.js";

// Arrays by G, in nanoseconds. NaN is for what the trace does not show.
export function measureTimes() {
  const zeros = () => new Float64Array(trace.names.length), unknowns = () => zeros().fill(NaN);
  const times = { arrival: unknowns(), response: unknowns(), turnaround: unknowns(), run: zeros(),
                  wait: zeros(), blocked: zeros(), runs: zeros(), hasGap: zeros().fill(1) };
  const totals = { running: times.run, runnable: times.wait, waiting: times.blocked };
  const gaps = new Set(eventsOfKind("LOST"));

  forEachStay(trace.gStays, (g, { state }, since, until) => {
    if (state === "unstarted")
      times.hasGap[g] = 0;
    else
      totals[state][g] += timeOf(until) - timeOf(since);
    if (state !== "unstarted" && !times.hasGap[g] && Number.isNaN(times.arrival[g]))
      times.arrival[g] = timeOf(since);
    if (state === "running" && !times.hasGap[g] && Number.isNaN(times.response[g]))
      times.response[g] = timeOf(since) - times.arrival[g];
    if (gaps.has(until))
      times.hasGap[g] = 1;
    if (state === "running" && kindOf(since) === "RUN")
      times.runs[g]++;
  });
  for (const event of eventsOfKind("END"))
    times.turnaround[trace.events.g[event]] = timeOf(event) - times.arrival[trace.events.g[event]];
  return times;
}
