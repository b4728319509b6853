/*
 * Takes the Pi 4's device tree, on standard input, through the drivers' own searches, with plain
 * memory for registers. Prints what they map and which interrupts they enable.
 */
#include "drivers/aarch64/bcm2835.h"
#include "drivers/aarch64/gic.h"
#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "drivers/uart.h"
#include "kernel/panic.h"
#include "kernel/vm.h"

#include <stdio.h>
#include <stdlib.h>

#define GIC_400_LINES 7 /* 256 of them */

static uint32_t devices[8][2048];
static size_t device_count;
static const struct irq_controller *controller;

void *vm_map_device(uintptr_t physical, size_t size)
{
	printf("map %#lx\n", physical);
	if (size > sizeof(devices[0]) || device_count == ARRAY_SIZE(devices))
		abort();
	devices[device_count][GIC_TYPE] = GIC_400_LINES;
	return devices[device_count++];
}

void irq_start(const struct irq_controller *found)
{
	controller = found;
}

void *host_hart(void)
{
	static struct hart hart;

	return &hart;
}

void host_stumble(void)
{
}

void fatal(const char *format, ...)
{
	puts(format);
	exit(1);
}

int main(void)
{
	static uint64_t tree[1 << 15];

	if (!fread(tree, 1, sizeof(tree), stdin))
		return 1;
	dt_start(tree);
	gicv2_start()->start_hart();
	printf("each hart enables %#x\n", devices[0][GIC_ENABLE]);
	bcm2835_start_watchdog();

	int console = uart_console_node();

	dt_map(console);
	printf("console %s on %u\n", uart_driver_for(console)->compatible,
	       controller->number_of(console, 0));
	return 0;
}
