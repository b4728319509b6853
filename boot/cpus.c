/* Finds the harts in the device tree. */
#include "boot/boot.h"
#include "drivers/devicetree.h"

uint64_t cpu_firmware_id(int cpu)
{
	return dt_number(cpu, "reg", 0);
}

static int next_enabled(int after)
{
	int cpus = dt_path("/cpus"), cpu = after;

	do
		cpu = dt_next_child(cpus, cpu);
	while (cpu >= 0 && (fdt_stringlist_search(device_tree, cpu, "device_type", "cpu") < 0 ||
			    !dt_is_enabled(cpu)));
	return cpu;
}

int cpu_next_usable(int after)
{
	do
		after = next_enabled(after);
	while (after >= 0 && !arch_cpu_is_usable(after));
	return after;
}

int cpu_find(uint64_t firmware_id)
{
	for (int cpu = -1; (cpu = next_enabled(cpu)) >= 0;)
		if (cpu_firmware_id(cpu) == firmware_id)
			return cpu;
	fatal("the device tree does not list hart %lu, which is running", firmware_id);
}
