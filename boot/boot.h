/* From the first instructions to main. boot/ is the one place that knows every layer. */
#pragma once

#include "kernel/hart.h"
#include "sched/types.h"

/* boot/relocate.c: no pointer in the image's data is good before this. */
void relocate_image(void);

/* The architecture calls these, once it can run C. */
_Noreturn void boot_first(const void *device_tree, uint64_t firmware_id);
_Noreturn void boot_later(void);

/* It provides these. `cpu` is a node of the device tree. */
void arch_boot_hart(struct hart *hart, struct context *idle);
void arch_enable_mmu(void);
uint64_t arch_clock_rate(void);
bool arch_cpu_is_usable(int cpu);
void arch_describe_hart(struct hart *hart, int cpu);
bool arch_start_hart(struct hart *hart); /* false if the firmware refuses */
void arch_start_devices(int cpu); /* the interrupt controller, and what else the harts need */

/* The harts that are on their way. Each clears its place when it has arrived. */
extern HIDDEN struct hart *starting_harts[MAX_HARTS];

/* boot/cpus.c: the harts' nodes. */
int cpu_find(uint64_t firmware_id);
int cpu_next_usable(int after); /* start with -1; negative at the end */
uint64_t cpu_firmware_id(int cpu);

/* boot/memory.c: finds the RAM, maps it and turns the MMU on. */
void memory_start(void);

/* boot/options.c: reads the boot options, and leaves the words after "--" in argv. */
struct boot_options {
	struct sched_options sched;
	int max_harts;
	enum packing_mode packing;
	int argc;
	char **argv;
};

void options_parse(struct boot_options *options, const char *command_line);
