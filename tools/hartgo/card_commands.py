"""`make image`, `make flash` and `make run BOOT=sd`. Each checks what it can before it builds."""

from __future__ import annotations

from .board import board_names
from .build import build
from .drive import writable_drive
from .flash import flash
from .host import Failure, say
from .image import (card_command, card_image, check_card, check_card_boots_in_qemu,
                    check_destination, write_card_image)
from .runner import Runner
from .settings import Settings


def make_image(settings: Settings) -> int:
    if not settings.out:
        raise Failure("image needs OUT=FILE, the file to write")
    check_destination(settings.out)
    check_card(settings)
    write_card_image(settings, build(settings).image, settings.out)
    say(f"wrote {settings.out}, for {settings.board.name}")
    return 0


def flash_card(settings: Settings) -> int:
    if not settings.board_is_named:
        raise Failure(f"flash needs BOARD, one of: {', '.join(board_names())}")
    if not settings.device:
        raise Failure("flash needs DEVICE=/dev/..., the whole card; lsblk lists the drives")
    writable_drive(settings.device)
    check_card(settings)
    flash(settings, build(settings).image, settings.device, settings.confirmed)
    return 0


def run_from_card(settings: Settings, run: Runner) -> int:
    check_card_boots_in_qemu(settings)
    with card_image(settings, build(settings).image) as card:
        return run(card_command(settings, card), settings.timeout)
