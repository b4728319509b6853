"""Checks of trace.json and trace.html that hold for any trace."""

import json
from collections import defaultdict
from decimal import Decimal

from hartgo.trace.events import Queues


def check_queues(page, trace, events):
    """The picture has the replayed queues' Gs in their order, and the lengths that were traced."""
    pictures = dict(zip(events, page.queues_after(events)))
    queues = Queues()
    for index, event in enumerate(trace.events):
        queues.apply(event)
        if index not in pictures:
            continue
        expected = {f"{queue.kind.name} {queue.owner}": list(gs)
                    for queue, gs in queues.contents.items() if gs}
        assert pictures[index].keys() == expected.keys(), event
        for name, (length, shown) in pictures[index].items():
            gs = expected[name]
            assert (length, shown[0], shown[-1]) == (len(gs), gs[0], gs[-1]), event
            assert shown == [g for g in gs if g in shown], event
        if event.target:
            name = f"{event.target.kind.name} {event.target.owner}"
            assert pictures[index][name][0] == event.target_length
            assert event.g in pictures[index][name][1]


def read_json(file):
    """Checks what Perfetto's importer requires, and returns the file's content."""
    content = json.loads(file.read_bytes(), parse_float=Decimal)
    required = {"M": {"args"}, "X": {"tid", "ts", "dur"}, "i": {"tid", "ts", "s"},
                "C": {"ts", "args"}}
    named, slices, flows = {}, defaultdict(list), defaultdict(list)
    for record in content["traceEvents"]:
        assert {"pid", "name"} | required[record["ph"]] <= record.keys()
        if record["name"] == "thread_name":
            assert named.setdefault(record["tid"], record["pid"]) == record["pid"]
        if record["ph"] == "X":
            assert record["dur"] >= 0 and named[record["tid"]] == record["pid"]
            slices[record["tid"]] += [(record["ts"], record["dur"])] * bool(record["dur"])
        if "bind_id" in record:
            flows[record["bind_id"]].append(record)
    for track in map(sorted, slices.values()):
        assert all(start + length <= following for (start, length), (following, _)
                   in zip(track, track[1:])), "slices overlap"
    for start, end in flows.values():
        assert start["flow_out"] and end["flow_in"] and start["ts"] <= end["ts"]
    return content
