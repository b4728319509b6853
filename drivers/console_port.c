#include "drivers/console_port.h"

struct console console;

static bool input_interrupt_is_on, room_interrupt_is_on;

void lock_console(void)
{
	spin_lock(&console.lock);
	console.lock_holder = this_hart();
	device_fence();
}

/* A full input buffer leaves the bytes in the UART, which makes QEMU hold the rest back. */
void unlock_console(void)
{
	bool on_input = ring_length(&console.input) < RING_SIZE;
	bool on_room = ring_length(&console.output) > 0;

	if (on_input != input_interrupt_is_on || on_room != room_interrupt_is_on)
		console.uart.driver->interrupt_on(&console.uart, on_input, on_room);
	input_interrupt_is_on = on_input;
	room_interrupt_is_on = on_room;
	device_fence();
	console.lock_holder = NULL;
	spin_unlock(&console.lock);
}

void send_some(void)
{
	for (unsigned room = 0, sent = 0; ring_length(&console.output) && sent < 2 * PORTION;
	     room--, sent++) {
		if (!room && !(room = console.uart.driver->room(&console.uart)))
			return;
		console.uart.driver->send(&console.uart, ring_peek(&console.output, 0));
		console.output.head++;
	}
}

bool queue_byte(uint8_t byte)
{
	if (ring_length(&console.output) > RING_SIZE - 2)
		return false;
	if (byte == '\n')
		ring_put(&console.output, '\r');
	ring_put(&console.output, byte);
	console.in_mid_line = byte != '\n';
	return true;
}

void queue_all(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		while (!queue_byte(text[i]))
			send_some();
}
