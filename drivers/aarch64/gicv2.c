/* The GIC version 2, for up to eight harts: the Pi 4's GIC-400. */
#include "drivers/aarch64/gic.h"
#include "drivers/devicetree.h"

#define SEND_IPI 0x3c0
#define CONTROL_ON 1

/* The hart interface. Each hart finds its own at the same address. */
enum {
	CONTROL,
	PRIORITY_MASK,
	ACKNOWLEDGE = 3,
	END_OF_INTERRUPT
};

#define BYPASS_BITS 0x1e0 /* of CONTROL; the firmware's choice stays */
#define IRQ_BITS 0x3ff	  /* of ACKNOWLEDGE; an IPI's sender is above them */

static volatile uint32_t *distributor, *interface;

/* A hart's own interrupts read as aimed at that hart. */
static uint8_t own_target(void)
{
	return distributor[GIC_TARGETS] ?: 1; /* a GIC for one hart has no targets */
}

static void route_here(unsigned irq)
{
	((volatile uint8_t *)&distributor[GIC_TARGETS])[irq] = own_target();
}

static void end(uint32_t acknowledged)
{
	interface[END_OF_INTERRUPT] = acknowledged;
}

static unsigned take(void)
{
	uint32_t acknowledged = interface[ACKNOWLEDGE];

	return gic_sort(acknowledged, acknowledged & IRQ_BITS);
}

static void send_ipi(uint64_t target)
{
	distributor[SEND_IPI] = target << 16 | GIC_IPI;
}

static bool start_hart(void)
{
	this_hart()->arch.ipi_address = own_target();
	gic_stop_hart(distributor);
	gic_start_hart(distributor);
	interface[PRIORITY_MASK] = GIC_ALL_PRIORITIES;
	interface[CONTROL] = (interface[CONTROL] & BYPASS_BITS) | CONTROL_ON;
	return true;
}

const struct hart_controller *gicv2_start(void)
{
	static const struct hart_controller controller = {start_hart, send_ipi, take};
	int node = dt_find(-1, "arm,gic-400");

	if (node < 0)
		node = dt_find(-1, "arm,cortex-a15-gic");
	if (node < 0 || !(distributor = dt_map(node)) || !(interface = dt_map_range(node, 1)))
		return NULL;
	distributor[GIC_CONTROL] = 0;
	gic_start(&(struct gic){node, distributor, route_here, end, NULL});
	distributor[GIC_CONTROL] = CONTROL_ON;
	return &controller;
}
