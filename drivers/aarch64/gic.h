/* ARM's Generic Interrupt Controller, versions 2 and 3. */
#pragma once

#include "kernel/aarch64/platform.h"

/* They send devices' interrupts to this hart. NULL if the device tree has no such controller. */
const struct hart_controller *gicv2_start(void);
const struct hart_controller *gicv3_start(void);

/* The rest is what the two have in common: see gic.c. */

/* Offsets, in registers of 32 bits. Each but the first has a field for every interrupt. */
#define GIC_CONTROL 0x000
#define GIC_TYPE 0x001
#define GIC_GROUP 0x020
#define GIC_ENABLE 0x040
#define GIC_DISABLE 0x060
#define GIC_DEACTIVATE 0x0e0
#define GIC_PRIORITY 0x100
#define GIC_TARGETS 0x200
#define GIC_TRIGGER 0x300

#define GIC_IPI 0
#define GIC_FIRST_DEVICE 32 /* each hart has its own of the interrupts below this */
#define GIC_ALL_PRIORITIES 0xf0

struct gic {
	int node;
	volatile uint32_t *distributor;
	void (*route_here)(unsigned irq);
	void (*end)(uint32_t acknowledged);
	/* Returns once the interrupts that were turned off are off. NULL if that is at once. */
	void (*settle)(void);
};

/* Leaves every device's interrupt off. */
void gic_start(const struct gic *version);
/* In this order. `registers` are those for this hart's own interrupts. */
void gic_stop_hart(volatile uint32_t *registers);
void gic_start_hart(volatile uint32_t *registers);
/* Turns what the hart read from its acknowledge register into a set of enum pending. */
unsigned gic_sort(uint32_t acknowledged, unsigned irq);
