/* The console, and a UART beside it as a file. docs/devices.md is the manual. */
#pragma once

#pragma GCC visibility push(default)

/*
 * Opens the device tree's "serialN", with 8 bits and no parity, for read, write, close and fdopen.
 * A baud rate of 0 keeps the one that it has. Returns a descriptor, -ENODEV, -EINVAL for a rate
 * that it cannot make, -EBUSY if it is open or is the console, -EMFILE or -ENOMEM.
 */
int serial_port_open(int number, int baud);

/*
 * For a program that echoes and edits its input itself, as it must on a board: `make run` then
 * passes each key on as it is pressed. Returns 0, or -EBUSY once the console has been read.
 */
int console_use_keys(void) __asm__("hartgo_console_use_keys");

#pragma GCC visibility pop
