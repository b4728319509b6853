/* The console's start and its interrupt. */
#include "drivers/console.h"
#include "drivers/console_port.h"
#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "sched/dump.h"

static void interrupt(void *unused)
{
	(void)unused;
	lock_console();

	bool wants_dump = receive_some();

	send_some();

	bool can_read = ring_length(&console.input);
	bool can_write = ring_length(&console.output) < RING_SIZE / 2;

	unlock_console();
	if (wants_dump)
		dump_all_gs();
	if (can_read)
		poll_signal_in_interrupt(&console.has_input);
	if (can_write)
		poll_signal_in_interrupt(&console.has_room);
}

void console_start(void)
{
	int node = uart_console_node();

	console.uart.driver = uart_driver_for(node);
	if (!console.uart.driver || !(console.uart.registers = dt_map(node)))
		fatal("the device tree names no console that hartgo knows");
	console.uart.driver->start(&console.uart, node);
	if (!irq_attach(node, interrupt, NULL))
		fatal("the console has no interrupt");
	log_start(&console_log);
}

const struct uart *console_uart(void)
{
	return &console.uart;
}
