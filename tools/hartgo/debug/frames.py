"""Inside GDB: the frames of Gs that are not running, and those beyond an interrupt or a fault."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import gdb
import gdb.unwinder

from .kernel import is_riscv, variable
from .packed import unpacked


class Registers(NamedTuple):
    fp: str
    ra: str
    hart: str  # points to the M
    first_argument: str
    kept_by_calls: list[str]
    shortest_call: int  # in bytes


RISCV64 = Registers("fp", "ra", "gp", "a0", ["tp", *(f"s{n}" for n in range(1, 12))], 2)
AARCH64 = Registers("x29", "x30", "x18", "x0", [f"x{n}" for n in range(19, 29)], 4)


def registers() -> Registers:
    return RISCV64 if is_riscv() else AARCH64


def as_word(value: gdb.Value | int) -> int:
    return int(value) % 2**64


def set_registers(values: dict[str, int]) -> None:
    for name, value in values.items():
        gdb.newest_frame().select()
        gdb.parse_and_eval(f"${name} = {value:#x}")


@contextmanager
def selection_kept() -> Iterator[None]:
    thread, level = gdb.selected_thread(), gdb.selected_frame().level()
    try:
        yield
    finally:
        thread.switch()
        frame = gdb.newest_frame()
        for _ in range(level):
            frame = frame.older()
        frame.select()


def switch_to_m(m: gdb.Value) -> None:
    for thread in gdb.selected_inferior().threads():
        thread.switch()
        frame = gdb.newest_frame()
        if as_word(frame.read_register(registers().hart)) == int(m) and frame.name():
            return
    raise gdb.GdbError("Its M is in the firmware just now. Let the guest run, and stop it again.")


@contextmanager
def standing_in_for(g: gdb.Value) -> Iterator[None]:
    """Lends this hart's registers to a G that has switched away. Nothing may run meanwhile."""
    context, names = g["context"], registers()
    # One back, into the call: what follows it may belong to another line or block.
    lent = {"pc": int(context["pc"]) - names.shortest_call, "sp": int(context["sp"]),
            names.fp: int(context["fp"])}
    own = {name: as_word(gdb.newest_frame().read_register(name)) for name in lent}
    try:
        with unpacked(lent["sp"]), gdb.with_parameter("may-call-functions", False):
            set_registers(lent)
            yield
    finally:
        set_registers(own)


class FrameId(NamedTuple):
    sp: gdb.Value
    pc: gdb.Value


class FaultWatch(gdb.Breakpoint):
    """Notes the frame that the kernel has worked out for a fault that will end in a panic."""

    at: dict[str, int] = {}

    def stop(self) -> bool:
        at = gdb.newest_frame().read_register(registers().first_argument)
        frame = at.cast(variable("kernel/panic.c", "panic_at").type.fields()[0].type)
        self.at = self.at or {name: int(frame[name]) for name in ("pc", "sp", "fp", "ra")}
        return False


class TrapUnwinder(gdb.unwinder.Unwinder):
    """As frame_leave_interrupt(). The registers that it leaves out show as not saved."""

    def __init__(self) -> None:
        super().__init__("hartgo traps")
        self.names = registers()
        self.fault = FaultWatch("*panic_at", internal=True)
        self.interrupt_return = as_word(gdb.parse_and_eval("&trap_interrupt_return"))
        self.trap_frame = gdb.lookup_global_symbol("trap_fault").type.fields()[0].type

    def __call__(self, pending: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        pc, sp = pending.read_register("pc"), pending.read_register("sp")
        if as_word(pc) == self.interrupt_return:
            trap = sp.cast(self.trap_frame)
            fp = trap["fp"] if self.names is AARCH64 else pending.read_register(self.names.fp)
            at = {"pc": int(trap["pc"]), "sp": int(trap + 1), "fp": int(fp), "ra": int(trap["ra"])}
        elif self.fault.at and self.is_in_fault_entry(as_word(pc)):
            at = self.fault.at
        else:
            return None
        caller = pending.create_unwind_info(FrameId(sp, pc))
        # GDB takes this for a return address, and looks one byte back from it.
        for name, value in (("pc", at["pc"] + 1), ("sp", at["sp"]), (self.names.fp, at["fp"]),
                            (self.names.ra, at["ra"])):
            caller.add_saved_register(name, gdb.Value(as_word(value)).cast(sp.type))
        for name in self.names.hart, *self.names.kept_by_calls:
            if not (value := pending.read_register(name)).is_optimized_out:
                caller.add_saved_register(name, value)
        return caller

    @staticmethod
    def is_in_fault_entry(pc: int) -> bool:
        return "<trap_fault_entry+" in gdb.format_address(pc)


class EndOfG(gdb.unwinder.Unwinder):
    """Nothing has called g_start, whatever its frame seems to say."""

    def __init__(self) -> None:
        super().__init__("hartgo Gs")

    def __call__(self, pending: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        pc = pending.read_register("pc")
        if not pending.level() or "<g_start+" not in gdb.format_address(as_word(pc)):
            return None
        sp = pending.read_register("sp")
        caller = pending.create_unwind_info(FrameId(sp, pc))
        caller.add_saved_register("sp", sp)
        for name in "pc", registers().ra, registers().fp:
            caller.add_saved_register(name, gdb.Value(0).cast(pc.type))
        return caller


class WithoutEndFrame:
    """A frame filter, which hides the frame at address 0 with which EndOfG ends a stack."""

    name, priority, enabled = "hartgo", 0, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        for frame in frames:
            yield frame
            if frame.function() == "g_start":
                return


def register() -> None:
    gdb.unwinder.register_unwinder(None, TrapUnwinder())
    gdb.unwinder.register_unwinder(None, EndOfG())
    gdb.frame_filters[WithoutEndFrame.name] = WithoutEndFrame()
