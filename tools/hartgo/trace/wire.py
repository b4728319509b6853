"""The lines that sched/trace_print.c prints, as numbers. docs/tracing.md describes them."""

from __future__ import annotations

import binascii
import re
import zlib
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ..host import Failure

VERSION = 1
LINE = re.compile(rb"~hartgo(\d{1,4}) ([A-Za-z0-9+/\r\n]{7,2000})~")  # a terminal may wrap it
CHECKSUM_SIZE = 4
HEADER_LINE, RECORDS_LINE, FINISH_LINE = range(3)
KIND_BITS = 5
FIELDS = 6
WORD = 2**64


class RecordKind(IntEnum):
    """enum trace_kind, of sched/trace_record.h."""

    (CREATE, NAME, QUEUE, RUN, BLOCK, YIELD, PREEMPT, END, CALL_BEGIN, CALL_END, P_ACQUIRE,
     P_RELEASE, M_SPIN, M_SLEEP, M_WAKE, INTERRUPT, WORLD_STOP, WORLD_START, M_HALT, M_RESUME,
     GOMAXPROCS) = range(21)


class Header(NamedTuple):
    harts: int
    preempt: int
    slice: int
    seed: int
    policy: str


class Records(NamedTuple):
    first: int  # the number of the first
    skipped: int  # how many the kernel lost just before it
    time: int  # of the record before it
    numbers: list[int]


class Finish(NamedTuple):
    records: int  # the lost ones included
    unprinted: int  # how many the kernel lost after the last that it printed
    time: int
    m: int
    ending: int
    panic: str


def checked_payload(text: bytes) -> bytes | None:
    """None if the line is garbled."""
    try:
        data = binascii.a2b_base64(text + b"==")
    except binascii.Error:
        return None
    payload, checksum = data[:-CHECKSUM_SIZE], data[-CHECKSUM_SIZE:]
    return payload if payload and zlib.adler32(payload) == int.from_bytes(checksum, "big") else None


def payloads_of_last_trace(log: bytes) -> list[bytes]:
    """A terminal's log may hold several runs. Each trace has its lines in order of type."""
    payloads: list[bytes] = []
    for match in LINE.finditer(log):
        if not (payload := checked_payload(match[2])):
            continue
        if int(match[1]) != VERSION:
            raise Failure(f"the trace has version {int(match[1])} of the format, "
                          f"and this hartgo reads version {VERSION}")
        if payloads and (payload[0] == HEADER_LINE or payloads[-1][0] == FINISH_LINE):
            payloads = []
        payloads.append(payload)
    return payloads


def numbers_in(payload: bytes) -> list[int]:
    numbers = []
    number = shift = 0
    for byte in payload:
        if byte < 0x80:
            numbers.append(number | byte << shift)
            number = shift = 0
        else:
            number |= (byte & 0x7f) << shift
            shift += 7
    return numbers


def text_of(numbers: list[int]) -> str:
    return bytes(numbers[1:]).decode(errors="replace")  # the first is its length


def lines_in(log: bytes) -> Iterator[Header | Records | Finish]:
    """The sound lines of the log's last trace, whatever else it holds."""
    for payload in payloads_of_last_trace(log):
        line_type, *numbers = numbers_in(payload)
        if line_type == HEADER_LINE:
            yield Header._make([*numbers[:4], text_of(numbers[4:])])
        elif line_type == RECORDS_LINE:
            yield Records._make([*numbers[:3], numbers[3:]])
        else:
            yield Finish._make([*numbers[:5], text_of(numbers[5:])])


CHANGED_FIELDS = [[field for field in range(FIELDS) if mask >> field & 1]
                  for mask in range(2**FIELDS)]


def records_in(line: Records) -> Iterator[tuple[int, int, list[int]]]:
    """Each record's kind, time and [g, other, cause, place, m, value]. The lists are reused."""
    last = [[0] * FIELDS for _ in RecordKind]
    numbers, time = iter(line.numbers), line.time
    for head in numbers:
        kind = head % 2**KIND_BITS
        fields = last[kind]
        time += next(numbers)
        for field in CHANGED_FIELDS[head >> KIND_BITS]:
            difference = next(numbers)
            fields[field] = (fields[field] + (difference >> 1 ^ -(difference & 1))) % WORD
        yield kind, time, fields
