"""trace.html: the files of page/, D3 and a trace, in one file that needs no network."""

from __future__ import annotations

import html
import json
import zlib
from array import array
from base64 import b64encode
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from string import Template
from typing import Any

from ..host import IS_SDK, ROOT
from ..sources import D3, fetch
from . import captions
from .events import NOBODY, Cause, Event, Kind, Trace
from .history import History, Place, Stays, in_queue, queue_name

PAGE = Path(__file__).with_name("page")
D3_IN_SDK = "d3"
D3_SCRIPT = "usr/share/nodejs/d3/dist/d3.min.js"
D3_LICENCE = "usr/share/doc/node-d3/copyright"
ARRAY_TYPES = [("Int8Array", "b", 2**7), ("Int16Array", "h", 2**15), ("Int32Array", "i", 2**31)]


class Columns:
    """Lists of numbers, compressed end to end. The page sees each as a typed array."""

    def __init__(self) -> None:
        self.layout: list[tuple[str, str, str, int, int]] = []
        self.packed = bytearray()
        self.size = 0
        self.compressor = zlib.compressobj(level=2)

    def add(self, table: str, **columns: Sequence[int]) -> None:
        for name, values in columns.items():
            reach = max(max(values, default=0), -min(values, default=0))
            js_type, code = next(((js_type, code) for js_type, code, limit in ARRAY_TYPES
                                  if reach < limit), ("Float64Array", "d"))
            data = array(code, values).tobytes()
            data += bytes(-len(data) % 8)  # a typed array has to be aligned
            self.layout.append((table, name, js_type, self.size, len(values)))
            self.packed += self.compressor.compress(data)
            self.size += len(data)

    def text(self) -> str:
        return b64encode(self.packed + self.compressor.flush()).decode()


def describe(place: Place) -> dict[str, object]:
    queue = place.queue and {"kind": place.queue.kind.name, "owner": place.queue.owner,
                             "name": queue_name(place.queue)}
    return {**place._asdict(), "queue": queue}


def pack(trace: Trace, history: History) -> tuple[dict[str, object], str]:
    """The page numbers Gs and places from 0. page/trace.js reads this."""
    ids = sorted(trace.gs)
    g_number = {NOBODY: NOBODY, **{id: number for number, id in enumerate(ids)}}
    events: dict[str, list[Any]] = {field: list(map(itemgetter(i), trace.events))
                                    for i, field in enumerate(Event._fields)
                                    if not field.endswith("_length")}
    queues = sorted({*events["source"], *events["target"]} - {None})
    places = list(dict.fromkeys([*map(in_queue, queues), *history.gs.place, *history.ms.place]))
    place_number = {place: number for number, place in enumerate(places)}
    queue_number = {None: NOBODY, **{queue: number for number, queue in enumerate(queues)}}

    columns = Columns()

    def add_stays(table: str, stays: Stays, who: list[int]) -> None:
        columns.add(table, who=who, place=[place_number[place] for place in stays.place],
                    since=stays.since, until=stays.until)

    events["g"] = [g_number[g] for g in events["g"]]
    for side in "source", "target":
        events[side] = [queue_number[queue] for queue in events[side]]
    columns.add("events", **events)
    add_stays("gStays", history.gs, [g_number[g] for g in history.gs.who])
    add_stays("mStays", history.ms, history.ms.who)
    columns.add("gStays", order=history.queue_order())
    for table, arrows in ("wakes", history.wakes), ("steals", history.steals):
        columns.add(table, start=[arrow.start for arrow in arrows],
                    end=[arrow.end for arrow in arrows], m=[arrow.m for arrow in arrows],
                    p=[arrow.p for arrow in arrows])
    gs = [trace.gs[id] for id in ids]
    columns.add("gs", id=ids, isSystem=[g.is_system for g in gs])
    return {
        "harts": trace.harts, "ps": trace.ps, "policy": trace.policy, "slice": trace.slice,
        "preempt": trace.preempt, "options": captions.options(trace),
        "warnings": captions.warnings(trace),
        "kinds": {kind.value: kind.name for kind in Kind},
        "causes": {cause.value: cause.name for cause in Cause},
        "places": [describe(place) for place in places],
        "names": [captions.name_of(g) for g in gs], "layout": columns.layout,
    }, columns.text()


def script_json(value: object) -> str:
    """With no `<` in it, no name can end the script element or open a comment."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def import_map() -> str:
    """Lets the modules import each other by name, though there is only one file."""
    def url(file: Path) -> str:
        source = file.read_bytes() + f"//# sourceURL={file.name}".encode()
        return f"data:text/javascript;base64,{b64encode(source).decode()}"

    return script_json({"imports": {file.name: url(file) for file in sorted(PAGE.glob("*.js"))}})


def write(trace: Trace, history: History, file: Path) -> None:
    def read(path: Path) -> str:
        return path.read_text(encoding="utf-8")

    d3 = ROOT / D3_IN_SDK if IS_SDK else fetch(D3)
    facts, columns = pack(trace, history)
    file.write_text(Template(read(PAGE / "index.html")).substitute(
        style=read(PAGE / "style.css"), modules=import_map(), d3=read(d3 / D3_SCRIPT),
        licence=html.escape(read(d3 / D3_LICENCE)), facts=script_json(facts), columns=columns),
        encoding="utf-8")
