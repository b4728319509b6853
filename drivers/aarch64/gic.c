/* The distributor, which is much the same in both versions of the GIC. */
#include "drivers/aarch64/gic.h"
#include "drivers/devicetree.h"
#include "drivers/irq.h"

#define FIRST_SPECIAL 1020 /* these say that nothing is pending */
#define FIRST_PRIVATE 16
#define USUAL_TIMER 27
#define FOUR_PRIORITIES 0xa0a0a0a0 /* all are equal, as no handler interrupts another */

/* An interrupt's cells in the device tree begin with its kind, its number and its trigger. */
#define MIN_CELLS 3
#define KIND_DEVICE 0
#define KIND_PRIVATE 1 /* the others are extended ranges, which no board here has */
#define VIRTUAL_TIMER_INDEX 2

static struct gic gic;
static unsigned irq_count, timer_irq;
static unsigned claimed; /* only the hart that booted gets devices' interrupts */

static unsigned interrupt_of(int node, size_t index)
{
	int size;
	size_t width = MAX(dt_cell(gic.node, "#interrupt-cells", 0, 0), (uint32_t)MIN_CELLS);
	const fdt32_t *cells = fdt_getprop(device_tree, node, "interrupts", &size);

	if (!cells || (size_t)size < (index + 1) * width * sizeof(*cells))
		return 0;
	cells += index * width;
	if (fdt32_ld(cells) > KIND_PRIVATE)
		return 0;
	return fdt32_ld(&cells[1]) +
	       (fdt32_ld(cells) == KIND_DEVICE ? GIC_FIRST_DEVICE : FIRST_PRIVATE);
}

static unsigned number_of(int node, int index)
{
	unsigned irq = interrupt_of(node, index);

	return irq >= GIC_FIRST_DEVICE && irq < irq_count ? irq : 0;
}

static void settle(void)
{
	if (gic.settle)
		gic.settle();
}

static void enable(unsigned irq, bool on)
{
	gic.distributor[(on ? GIC_ENABLE : GIC_DISABLE) + irq / 32] = BIT(irq % 32);
	if (!on)
		settle();
}

static unsigned claim(void)
{
	device_fence();
	return claimed;
}

/* gic_sort() has ended it already. It stays pending for just as long as its line is up. */
static void complete(unsigned irq)
{
	(void)irq;
	device_fence();
}

unsigned gic_sort(uint32_t acknowledged, unsigned irq)
{
	if (irq >= FIRST_SPECIAL)
		return 0;
	/* At once: an active one would hold back the timer that ends a handler's hart_pause(). */
	gic.end(acknowledged);
	if (irq >= GIC_FIRST_DEVICE) {
		claimed = irq;
		return DEVICE_PENDING;
	}
	return irq == GIC_IPI ? IPI_PENDING : 0;
}

/* Puts 32 interrupts in a known state, whatever the firmware did with them. They are off. */
static void reset_bank(volatile uint32_t *registers, unsigned bank)
{
	registers[GIC_DEACTIVATE + bank] = UINT32_MAX;
	for (unsigned word = 0; word < 8; word++)
		registers[GIC_PRIORITY + 8 * bank + word] = FOUR_PRIORITIES;
}

void gic_stop_hart(volatile uint32_t *registers)
{
	registers[GIC_DISABLE] = UINT32_MAX;
}

void gic_start_hart(volatile uint32_t *registers)
{
	reset_bank(registers, 0);
	registers[GIC_ENABLE] = BIT(GIC_IPI) | BIT(timer_irq);
}

void gic_start(const struct gic *version)
{
	static const struct irq_controller controller = {number_of, enable, claim, complete, false};

	gic = *version;
	irq_count = MIN((gic.distributor[GIC_TYPE] % 32 + 1) * 32, (unsigned)FIRST_SPECIAL);
	timer_irq = interrupt_of(dt_find(-1, "arm,armv8-timer"), VIRTUAL_TIMER_INDEX) % 32
			    ?: USUAL_TIMER;
	for (unsigned irq = GIC_FIRST_DEVICE; irq < irq_count; irq += 32)
		gic.distributor[GIC_DISABLE + irq / 32] = UINT32_MAX;
	settle(); /* a trigger may change only while its interrupt is off */
	for (unsigned irq = GIC_FIRST_DEVICE; irq < irq_count; irq++) {
		if (irq % 32 == 0)
			reset_bank(gic.distributor, irq / 32);
		/* By level, as on a PLIC: every device here holds its line until it is served. */
		if (irq % 16 == 0)
			gic.distributor[GIC_TRIGGER + irq / 16] = 0;
		gic.route_here(irq);
	}
	irq_start(&controller);
}
