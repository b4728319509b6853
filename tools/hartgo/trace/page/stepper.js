// Moves from event to event, and tells the story of the current one.

import { byId, count, element, exactly } from "format.js";
import { sentencesFor } from "sentences.js";
import { change, state, watch } from "state.js";
import { NOBODY, batchGoesOn, causeOf, concerns, idOf, kindOf, timeOf, trace } from "trace.js";

const ofKind = (...kinds) => event => kinds.includes(kindOf(event));

const STOPS = {
  // Most interrupts change nothing, and a batch of moves is one step.
  "changes": event => kindOf(event) !== "INTERRUPT" && (state.followed !== NOBODY || !batchGoesOn(event)),
  "runs": ofKind("RUN"),
  "steals": ofKind("STEAL"),
  "wakes": event => kindOf(event) === "READY" && ["BY_G", "TIMER", "DEVICE"].includes(causeOf(event)),
  "preemptions": ofKind("PREEMPT"),
  "blocking calls": event => kindOf(event).startsWith("CALL_") || causeOf(event) === "HAND_OFF",
  "stops of the world": ofKind("WORLD_STOP", "WORLD_START"),
  "lost events": ofKind("LOST"),
  "events of any kind": () => true,
};

const stops = byId("stops"), slider = byId("position");

function step(direction) {
  const isStop = STOPS[stops.value];
  for (let event = state.event + direction; event >= 0 && event <= trace.lastEvent; event += direction) {
    if (concerns(event, state.followed) && isStop(event)) {
      change({ event });
      return;
    }
  }
  const whose = state.followed === NOBODY ? "" : ` of ${idOf(state.followed)}`;
  tell(` · no ${direction > 0 ? "later" : "earlier"} ${stops.value}${whose}`);
}

function tell(remark = "") {
  const [what, why] = sentencesFor(state.event);
  byId("when").textContent =
    `Event ${count(state.event + 1)} of ${count(trace.lastEvent + 1)}, at ${exactly(timeOf(state.event))}${remark}`;
  byId("what").textContent = what;
  byId("why").textContent = why || "";
  slider.value = state.event;
}

function labelFollowButton() {
  const isFollowing = state.followed !== NOBODY;
  byId("follow").setAttribute("aria-pressed", isFollowing);
  byId("follow").firstChild.textContent = isFollowing ? `Following ${idOf(state.followed)}` : "Follow this G";
}

export function startStepper() {
  stops.append(...Object.keys(STOPS).map(name => element("option", {}, name)));
  slider.max = trace.lastEvent;
  slider.oninput = () => change({ event: slider.valueAsNumber });
  byId("first").onclick = () => change({ event: 0 });
  byId("last").onclick = () => change({ event: trace.lastEvent });
  byId("back").onclick = () => step(-1);
  byId("forward").onclick = () => step(1);
  byId("next-stop").onclick = () => { stops.selectedIndex = (stops.selectedIndex + 1) % stops.length; };
  byId("follow").onclick = () =>
    change({ followed: state.followed === NOBODY ? trace.events.g[state.event] : NOBODY });
  watch(["event"], tell);
  watch(["followed"], labelFollowButton);
}
