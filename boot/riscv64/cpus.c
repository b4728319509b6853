/* What the device tree says of RISC-V's harts. */
#include "boot/boot.h"
#include "drivers/devicetree.h"
#include "drivers/plic.h"

#include <string.h>

uint64_t arch_clock_rate(void)
{
	return dt_number(dt_path("/cpus"), "timebase-frequency", 0);
}

/* Newer trees list the extensions. Older ones have a string, such as "rv64imafdc_zicsr_sstc". */
static bool has_extension(int cpu, const char *name)
{
	const char *isa = dt_string(cpu, "riscv,isa") ?: "";
	size_t length = strlen(name);

	if (fdt_stringlist_search(device_tree, cpu, "riscv,isa-extensions", name) >= 0)
		return true;
	if (length == 1)
		return memchr(isa, *name, strcspn(isa, "_sxz"));
	while ((isa = strchr(isa, '_')))
		if (strcspn(++isa, "_") == length && !strncmp(isa, name, length))
			return true;
	return false;
}

/*
 * Monitor cores are listed among the others, but have no supervisor mode and no floating point. The
 * VisionFive 2's vendor tree even claims an MMU for its one.
 */
bool arch_cpu_is_usable(int cpu)
{
	const char *mmu = dt_string(cpu, "mmu-type");

	return mmu && strcmp(mmu, "riscv,none") != 0 &&
	       (has_extension(cpu, "d") || has_extension(cpu, "g")) && plic_reaches(cpu);
}

void arch_describe_hart(struct hart *hart, int cpu)
{
	hart->arch.has_sstc = has_extension(cpu, "sstc");
}
