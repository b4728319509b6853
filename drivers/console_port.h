/* The console's UART and buffers, which console_input.c and console_output.c share. */
#pragma once

#include "drivers/ring.h"
#include "sched/netpoll.h"

#define PORTION 64 /* bytes to move between two chances for an interrupt */

struct console {
	struct uart uart;
	struct poll_event has_room, has_input;

	spinlock_t lock; /* for the rest, and for the UART's registers */
	struct hart *lock_holder;
	struct ring output, input;
	bool in_mid_line;
};

extern HIDDEN struct console console;

/* Called masked. Unlocking turns on the UART's interrupts that the buffers call for. */
void lock_console(void);
void unlock_console(void);

/* The lock is held for the rest. */

/* Passes output to the UART. Queued bytes need this once, as some UARTs ask only for more. */
void send_some(void);
bool queue_byte(uint8_t byte); /* false if there is no room */
void queue_all(const char *text, size_t length);

/* What console.c wires together. */
bool receive_some(void); /* true if the dump key was pressed */
extern HIDDEN const struct log_device console_log;
