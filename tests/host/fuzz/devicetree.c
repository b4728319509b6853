/* A device tree is refused, or can be searched in every way without a read outside it. */
#include "drivers/devicetree.h"
#include "boot/boot.h"
#include "fuzz.h"

/* The RISC-V harts' search asks it. */
bool plic_reaches(int cpu)
{
	return dt_below(cpu, "interrupt-controller") >= 0;
}

static void read_node(int node)
{
	uint64_t address = 0x1000, size;

	dt_dma_address(node, &address, PAGE_SIZE);
	for (int i = 0; dt_reg(node, i, &address, &size); i++)
		;
	dt_is_enabled(dt_follow(node, "interrupt-parent"));
	dt_cell(node, "interrupts", 1, 0);
	for (int child = -1; (child = dt_next_child(node, child)) >= 0;) {
		CHECK(child > node);
		read_node(child);
	}
}

static void try_input(void)
{
	struct hart hart;

	/* The kernel has only the header's word for the size. */
	if (input_left() < sizeof(struct fdt_header))
		return;

	void *tree = memcpy(heap_alloc(input_left(), NEED_ORDINARY), input, input_left());

	fdt_set_totalsize(tree, input_left());
	dt_start(tree);
	read_node(0);
	dt_find(dt_find(-1, "virtio,mmio"), "virtio,mmio");
	dt_is_enabled(dt_path(dt_string(dt_path("/chosen"), "stdout-path") ?: "serial0"));
	arch_clock_rate();
	for (int cpu = -1; (cpu = cpu_next_usable(cpu)) >= 0;) {
		arch_describe_hart(&hart, cpu);
		CHECK(cpu_find(cpu_firmware_id(cpu)) <= cpu);
	}
}
