// What an event means and why it happened, in words for someone who is learning the scheduler.
// Each function returns [what, why]. events.py says which fields each kind of event has.

import { count, exactly, plural } from "format.js";
import { NOBODY, causeOf, gWithId, gsOfEvent, idOf, kindOf, nameOf, trace } from "trace.js";

const LONGEST_NAME = 40;

function who(g) {
  if (g === NOBODY)
    return "the kernel";
  const name = [...nameOf(g)];
  const shown = name.length > LONGEST_NAME ? [...name.slice(0, LONGEST_NAME), "…"] : name;
  return name.length ? `${idOf(g)} (${shown.join("")})` : idOf(g);
}

const NO_QUEUE = { kind: "NONE", name: "no queue" };

function read(index) {
  const field = name => trace.events[name][index];
  const queue = name => field(name) === NOBODY ? NO_QUEUE : trace.places[field(name)].queue;
  return {
    cause: causeOf(index), g: who(field("g")), hasG: field("g") !== NOBODY, m: `M${field("m")}`,
    p: field("p") === NOBODY ? "" : `P${field("p")}`, other: field("other"),
    otherG: who(gWithId(field("other"))), count: field("count"), source: queue("source"),
    target: queue("target"), position: field("position"), key: field("key"), moved: gsOfEvent(index).length,
  };
}

function whyGlobal({ cause }) {
  if ((cause === "TIMER" || cause === "DEVICE") && trace.preempt !== "async")
    return `No P is free, and under preempt=${trace.preempt} it may not take the hart from a running G.`;
  return {
    YIELDED: "Gs are waiting there, and a G that yields goes behind them.",
    PREEMPTED: "It has had its turn.",
    CALL_RETURNED: "Its M has no P to queue it on.",
  }[cause] || "It belongs to no P yet.";
}

function whyQueued(e) {
  const place = e.position ? `behind ${plural(e.position, "G")}` : "at the front";
  return {
    RUNNEXT: "A G that was just started or woken runs next on the same P, while its data is still in the cache.",
    RING: e.cause === "YIELDED" ? "The global queue is empty, so the back of the ring is behind everyone." : `It waits ${place}.`,
    GLOBAL: `${whyGlobal(e)} It waits ${place}, until any P looks there.`,
    WOKEN: "Gs that a timer or a device woke, and system Gs, go ahead of those that only compute, so they answer promptly.",
    FOLLOWERS: "The G that readied it is running ahead of others, and passes that favour on.",
    INTERRUPTED: "It waits there until the P's next pick, which resumes it or sends it to the back.",
    PINNED: "It may run on that M only.",
    REALTIME: "Real-time Gs go before all others, the lowest nice first.",
    POLICY: `The ${trace.policy} policy gives it the key ${count(e.key)}, which puts it ${place}.`,
  }[e.target.kind];
}

function whyPicked(e) {
  return {
    GLOBAL_TURN: "Every 61st slice goes to the global queue, or busy local queues would starve it.",
    GLOBAL_BATCH: `${e.p} has nothing of its own left, so it takes its share of the global queue.`,
    RESUMED: "The world has started again, so it goes on where it was halted.",
  }[e.cause] || {
    RUNNEXT: "The G in runnext goes before the ring, and inherits what is left of the time slice.",
    RING: "Nothing is in runnext, so the G at the front of the ring gets a new time slice.",
    GLOBAL: "The P has nothing of its own to run first, so it turns to the global queue.",
    WOKEN: "Woken Gs go ahead of runnext and the ring.",
    FOLLOWERS: "A favoured G readied it, so it is favoured too.",
    INTERRUPTED: "It was only set aside, or just stolen, so it goes ahead of the P's other Gs.",
    PINNED: "Only this M may run it, so it goes ahead of the P's own Gs.",
    REALTIME: "Real-time Gs go before all others.",
    POLICY: `It is the ${trace.policy} policy's choice among the Gs that wait.`,
    NONE: "The trace does not show it in any queue before this.",
  }[e.source.kind];
}

const whyMoved = e => ({
  STOLEN: `${e.p} had nothing to run, and has stolen ${e.count > 1 ? `${e.count} Gs, from the front` : "it"}.`,
  DISPLACED: "runnext holds one G, and a newer one has taken its place.",
  OVERFLOW: "The ring is full, at 256 Gs, so its older half goes where any P can take it.",
  GLOBAL_BATCH: `${e.p} takes ${plural(e.count, "G")} at once, so that it need not lock the global queue for each.`,
  SLICE_ENDED: "Its time slice is over, so other Gs get their turn first.",
  OUTRANKED: `The ${trace.policy} policy prefers another G.`,
  DISMISSED: "The favour that it followed has ended, so it waits like any other G.",
  EVACUATED: "Its P cannot run it soon: the P retires, waits for a hart, or is taken up by a real-time G.",
  BALANCED: `The ${trace.policy} policy evens out the load on the Ps.`,
  RERANKED: "A G that holds a mutex has gained or lost a waiter's priority, so it changes queue, with any Gs ahead of it in a ring.",
})[e.cause];

const whyPreempted = e => ({
  SLICE_ENDED: trace.policy === "go" ? `Its time slice of ${exactly(trace.slice)} is used up.`
    : `The time slice that the ${trace.policy} policy gave it is used up.`,
  OUTRANKED: `The ${trace.policy} policy prefers a G that is waiting.`,
  WOKEN_G: "A G that a timer or a device woke, a system G or a pinned G goes first.",
  REALTIME_G: "A real-time G needs the hart.",
  FAVOUR_SPENT: "It has run ahead of other Gs for as long as it may.",
  WORLD_STOP: "Another G is stopping the world.",
  TURN_ENDED: "Its P's turn on this hart is over, or the P retires.",
})[e.cause];

const WAITS = {
  NONE: ["for something", "The trace does not say for what."],
  CHAN_RECEIVE: ["to receive from a channel", "The channel has no value for it yet."],
  CHAN_SEND: ["to send on a channel", "The channel has no room, and no receiver is waiting."],
  NIL_CHAN_RECEIVE: ["to receive from a nil channel", "Nothing will ever wake it."],
  NIL_CHAN_SEND: ["to send on a nil channel", "Nothing will ever wake it."],
  SELECT: ["in a select", "None of its cases is ready."],
  SLEEP: ["for a timer", "It asked to sleep."],
  IO_WAIT: ["for a device", "An interrupt will tell when the device is ready."],
  MUTEX: ["for a mutex", "Another G holds it."],
  WAITGROUP: ["for a wait group", "The group's count is not yet zero."],
  RWMUTEX_READ: ["for a read lock", "A writer holds the lock, or waits for it."],
  RWMUTEX_WRITE: ["for a write lock", "Other Gs hold the lock."],
  COND: ["on a condition", "Another G has to signal it."],
  SEMA: ["for a semaphore", "Too little of it is free."],
  NO_P: ["for a P", "Its own was handed off during its blocking call, and none is idle."],
};

const SENTENCES = {
  CREATE: e => [{ BY_G: `${e.otherG} creates ${e.g}.`, TIMER: `A timer creates ${e.g}.` }[e.cause] || `The kernel creates ${e.g}.`,
                "A new G is only a small record: it gets a stack when it first runs."],
  READY: e => [`${{
    NEW: `${e.otherG} starts ${e.g}, which goes`,
    BY_G: `${e.otherG} wakes ${e.g}, which goes`,
    TIMER: `A timer wakes ${e.g}, which goes`,
    DEVICE: `A device's interrupt wakes ${e.g}, which goes`,
    YIELDED: `Having yielded, ${e.g} goes`,
    PREEMPTED: `Having been preempted, ${e.g} goes`,
    CALL_RETURNED: `Back from its blocking call, ${e.g} goes`,
  }[e.cause] || `${e.g} becomes runnable, and goes`} to ${e.target.name}.`, whyQueued(e)],
  MOVE: e => [`${e.moved > 1 ? `${e.moved} Gs move` : `${e.g} moves`} from ${e.source.name} to ${e.target.name}.`, whyMoved(e)],
  STEAL: e => [`${e.p} steals ${plural(e.count, "G")} from ${e.source.name}.`,
               `${e.p} has nothing to run, so it tries the other Ps in random order. ${{
                 RUNNEXT: "It takes runnext only as a last resort, since that G's own P would run it next.",
                 INTERRUPTED: "It takes a preempted G only as a last resort, since that G's own P would resume it.",
                 POLICY: "It takes the G that would have run next there.",
               }[e.source.kind] || "It takes half of the queue, so that a few steals spread the work."}`],
  RUN: e => [`${e.m} runs ${e.g}${e.source === NO_QUEUE ? "" : `, from ${e.source.name}`}.`, whyPicked(e)],
  BLOCK: e => [`${e.g} waits ${WAITS[e.cause][0]}.`,
               `${WAITS[e.cause][1]} A waiting G holds no M and no P, so ${e.m} is free for another.`],
  YIELD: e => [`${e.g} yields.`, "It could go on, but offers its turn to the Gs that are waiting."],
  PREEMPT: e => [`${e.g} is preempted on ${e.m}.`, whyPreempted(e)],
  END: e => [`${e.g} ends.`, `It has nothing more to do, so ${e.m} picks another G.`],
  CALL_BEGIN: e => [`${e.g} begins a blocking call.`,
                    `It keeps ${e.m} meanwhile. If the call lasts, its P is handed to a spare M.`],
  CALL_END: e => [`${e.g} returns from its blocking call.`,
                  e.p ? `${e.m} holds ${e.p}, so it just goes on.` : "Its P was handed off, so it has to find one, or queue."],
  P_ACQUIRE: e => [`${e.m} takes ${e.p}.`, "An M needs a P to run Gs."],
  P_RELEASE: e => [`${e.m} gives up ${e.p}.`, {
    NO_WORK: "It found no G in any queue.",
    HAND_OFF: `Its G's blocking call has lasted, so the P goes to ${e.other === NOBODY ? "another M" : `M${e.other}`}, which can run its other Gs.`,
    RETIRED: "gomaxprocs has fallen, and this P is no longer in use.",
    TURN_ENDED: "Ps and harts do not pair off, so they take turns, and this turn is over.",
  }[e.cause]],
  M_SPIN: e => [`${e.m} looks for work.`,
                `${e.p || "Its P"} has no G to run. Searching the other Ps for a moment costs less than sleeping and being woken.`],
  M_SLEEP: e => [`${e.m} goes to sleep.`, "It has no P, and uses no time until an interrupt or another M wakes it."],
  M_WAKE: e => [`${e.m} wakes M${e.other}${e.count === NOBODY ? "" : `, and offers it P${e.count}`}.`,
                "A runnable G should not wait while a hart is free."],
  INTERRUPT: e => [`${{ TIMER: "The timer", IPI: "A hart's request" }[e.cause] || `Device ${e.other}`} interrupts ${e.m}${e.hasG ? `, which is running ${e.g}` : ""}.`, {
    TIMER: "It was set for a timer that is due, or for a look at the time slice.",
    IPI: "That is how an M is woken, or made to look at its queues.",
  }[e.cause] || "The handler readies any G that waits for the device."],
  WORLD_STOP: e => [`${e.g} stops the world.`, "Every other G has to halt, as for a garbage collection."],
  WORLD_START: e => [`${e.g} starts the world again.`, "The halted Gs may go on."],
  GOMAXPROCS: e => [`gomaxprocs is now ${e.count}.`, `So at most ${plural(e.count, "G")} can run at once, not counting those in blocking calls.`],
  LOST: e => [`Lost here: ${plural(e.count, "event")}.`,
              `${e.cause === "DAMAGED" ? "Lines of the log are missing or garbled" : "A trace buffer was full"}. The picture starts empty, and each G returns to it with its next event.`],
  FINISH: e => ["The trace ends.", {
    EXIT: "The program has exited.",
    PANIC: `The program has panicked${e.hasG ? `, in ${e.g}` : ""}.`,
    REQUEST: "The program was still running when the trace was asked for.",
    CUT_OFF: "The log is cut off here, so what happened next is not known.",
  }[e.cause]],
};

export const sentencesFor = index => SENTENCES[kindOf(index)](read(index));
