/* The GIC version 3. A hart reaches it through system registers, and has its own redistributor. */
#include "drivers/aarch64/gic.h"
#include "drivers/devicetree.h"

/* The distributor */
#define ROUTE 0x1800
#define CONTROL_BY_AFFINITY 0x10
#define CONTROL_GROUP_1_ON 0x03 /* one bit or the other, by whether there is a secure world */
#define CONTROL_BUSY BIT(31)

/* A redistributor */
#define TYPE 2
#define AFFINITY 3
#define WAKER 5
#define OWN_INTERRUPTS 0x4000
#define REDISTRIBUTOR_WORDS 0x8000
#define REDISTRIBUTOR_BUSY BIT(3) /* in its GIC_CONTROL */
#define TYPE_TWICE_THE_SIZE BIT(1)
#define TYPE_LAST BIT(4)
#define WAKER_SLEEP BIT(1)
#define WAKER_STILL_ASLEEP BIT(2)

#define SYSTEM_REGISTERS_ON 0x7
#define IRQ_BITS 0xffffff

static volatile uint32_t *distributor, *redistributors;
static size_t stride; /* in words, if the device tree says that there are gaps between them */

static void settle(void)
{
	while (distributor[GIC_CONTROL] & CONTROL_BUSY)
		;
}

static void control_distributor(uint32_t control)
{
	distributor[GIC_CONTROL] = control;
	settle();
}

/* Group 1 is the one that arrives as an ordinary interrupt. */
static void route_here(unsigned irq)
{
	distributor[GIC_GROUP + irq / 32] = UINT32_MAX;
	((volatile uint64_t *)&distributor[ROUTE])[irq] = this_hart()->arch.firmware_id;
}

static void end(uint32_t acknowledged)
{
	sysreg_write(icc_eoir1_el1, acknowledged);
	instruction_fence();
}

static unsigned take(void)
{
	uint32_t acknowledged = sysreg_read(icc_iar1_el1);

	return gic_sort(acknowledged, acknowledged & IRQ_BITS);
}

static void send_ipi(uint64_t ipi_address)
{
	sysreg_write(icc_sgi1r_el1, ipi_address | GIC_IPI << 24);
	instruction_fence();
}

/* The upper levels of the affinity, and a bit for the hart among the 16 that share them. */
static uint64_t ipi_address_of(uint64_t id)
{
	uint8_t level0 = id, level1 = id >> 8, level2 = id >> 16, level3 = id >> 32;

	return (uint64_t)level3 << 48 | (uint64_t)(level0 / 16) << 44 | (uint64_t)level2 << 32 |
	       (uint64_t)level1 << 16 | BIT(level0 % 16);
}

static volatile uint32_t *find_redistributor(uint64_t id)
{
	uint32_t affinity = id >> 32 << 24 | (uint32_t)id;
	volatile uint32_t *r = redistributors;

	while (r[AFFINITY] != affinity) {
		if (r[TYPE] & TYPE_LAST)
			return NULL;
		r += stride ?: (size_t)REDISTRIBUTOR_WORDS << !!(r[TYPE] & TYPE_TWICE_THE_SIZE);
	}
	return r;
}

static bool start_hart(void)
{
	struct hart_arch *hart = &this_hart()->arch;
	volatile uint32_t *redistributor = find_redistributor(hart->firmware_id);

	if (!redistributor)
		return false;
	hart->ipi_address = ipi_address_of(hart->firmware_id);
	redistributor[WAKER] &= ~WAKER_SLEEP;
	while (redistributor[WAKER] & WAKER_STILL_ASLEEP)
		;
	gic_stop_hart(redistributor + OWN_INTERRUPTS);
	while (redistributor[GIC_CONTROL] & REDISTRIBUTOR_BUSY)
		;
	redistributor[OWN_INTERRUPTS + GIC_GROUP] = UINT32_MAX;
	gic_start_hart(redistributor + OWN_INTERRUPTS);

	sysreg_write(icc_sre_el1, SYSTEM_REGISTERS_ON);
	instruction_fence();
	sysreg_write(icc_ctlr_el1, 0); /* one write both ends an interrupt and deactivates it */
	sysreg_write(icc_pmr_el1, GIC_ALL_PRIORITIES);
	sysreg_write(icc_igrpen1_el1, 1);
	instruction_fence();
	return true;
}

const struct hart_controller *gicv3_start(void)
{
	static const struct hart_controller controller = {start_hart, send_ipi, take};
	int node = dt_find(-1, "arm,gic-v3");

	if (node < 0 || !(distributor = dt_map(node)) || !(redistributors = dt_map_range(node, 1)))
		return NULL;
	stride = dt_number(node, "redistributor-stride", 0) / sizeof(uint32_t);
	control_distributor(distributor[GIC_CONTROL] & CONTROL_BY_AFFINITY);
	control_distributor(CONTROL_BY_AFFINITY);
	gic_start(&(struct gic){node, distributor, route_here, end, settle});
	control_distributor(CONTROL_BY_AFFINITY | CONTROL_GROUP_1_ON);
	return &controller;
}
