/* The console: a UART with a buffer each way, driven by its interrupt. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

void console_start(void);
const struct uart *console_uart(void);

/* For Gs, unmasked. They park when the buffer is full or empty. */
void console_write(const void *data, size_t size);
size_t console_read(void *data, size_t size); /* 0 at the end of input */

/* Tells the runner to pass each key on at once, without echo. False after the first read. */
bool console_ask_for_keys(void);

/* Whether Ctrl-T dumps the Gs, or is data. */
extern __attribute__((visibility("hidden"))) bool console_has_dump_key;

/* Calls `report`, masked, now and whenever it may have changed whether a read would wait. */
void console_watch_input(void (*report)(bool can_read));

/* Keeps other Gs from writing, for a G that is about to stop the world. */
void console_hold(bool hold);

/*
 * A line may take several writes. Between a change of 1 and one of -1, the kernel's own lines wait
 * for the end of the line.
 */
void console_count_writers(int change);
