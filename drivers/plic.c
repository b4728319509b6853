#include "drivers/plic.h"
#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "kernel/panic.h"

/* Offsets, in registers of 32 bits. A context is one privilege level of one hart. */
#define PRIORITY(irq) (irq)
#define ENABLE(context) (0x800 + 0x20 * (context))
#define THRESHOLD(context) (0x80000 + 0x400 * (context))
#define CLAIM(context) (THRESHOLD(context) + 1)

#define MAX_SOURCES 1023
#define SUPERVISOR_EXTERNAL_INTERRUPT 9

static volatile uint32_t *registers;
static int node;
static size_t context;
static unsigned last_irq;

static unsigned number_of(int device, int index)
{
	unsigned irq = dt_cell(device, "interrupts", index, 0);

	return irq <= last_irq ? irq : 0;
}

/* Priorities are shared with the firmware's contexts, so those of other lines stay as they are. */
static void enable(unsigned irq, bool on)
{
	volatile uint32_t *bits = &registers[ENABLE(context) + irq / 32];

	*bits = on ? *bits | BIT(irq % 32) : *bits & ~BIT(irq % 32);
	registers[PRIORITY(irq)] = 1;
}

static unsigned claim(void)
{
	unsigned irq = registers[CLAIM(context)];

	device_fence();
	return irq;
}

static void complete(unsigned irq)
{
	device_fence();
	registers[CLAIM(context)] = irq;
}

/* The contexts are listed in order, each as a hart's own controller and an input of it. */
static int find_context(int cpu)
{
	int size, local = dt_below(cpu, "interrupt-controller");
	uint32_t phandle = fdt_get_phandle(device_tree, local);
	const fdt32_t *cells = fdt_getprop(device_tree, node, "interrupts-extended", &size);

	for (size_t i = 0; cells && i < size / (2 * sizeof(*cells)); i++)
		if (fdt32_ld(&cells[2 * i]) == phandle &&
		    fdt32_ld(&cells[2 * i + 1]) == SUPERVISOR_EXTERNAL_INTERRUPT)
			return (int)i;
	return -1;
}

bool plic_reaches(int cpu)
{
	return find_context(cpu) >= 0;
}

void plic_start(int cpu)
{
	static const struct irq_controller plic = {number_of, enable, claim, complete, true};

	if ((node = dt_find(-1, "sifive,plic-1.0.0")) < 0)
		node = dt_find(-1, "riscv,plic0");
	if (node < 0)
		fatal("the device tree has no interrupt controller that hartgo knows");
	if (!(registers = dt_map(node)))
		fatal("too little memory to map the interrupt controller");
	if (!plic_reaches(cpu))
		fatal("the PLIC has no line to the hart that booted");
	context = find_context(cpu);
	last_irq = MIN(dt_number(node, "riscv,ndev", 0), (uint64_t)MAX_SOURCES);
	for (unsigned word = 0; word <= last_irq / 32; word++)
		registers[ENABLE(context) + word] = 0;
	registers[THRESHOLD(context)] = 0;
	irq_start(&plic);
}
