#include "drivers/aarch64/psci.h"
#include "arch.h"
#include "drivers/devicetree.h"

#include <string.h>

#define CPU_ON 0xc4000003
#define SYSTEM_OFF 0x84000008
#define SYSTEM_RESET 0x84000009

#define CALL_FIRMWARE(instruction)                                                                 \
	__asm__ volatile(instruction " 0"                                                          \
			 : "+r"(x0), "+r"(x1), "+r"(x2)                                            \
			 :                                                                         \
			 : "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",   \
			   "x14", "x15", "x16", "x17", "memory")

/* From version 0.2 on, the functions have fixed numbers. The node may lie anywhere. */
static int standard_node(void)
{
	int node = dt_find(-1, "arm,psci-1.0");

	return node >= 0 ? node : dt_find(-1, "arm,psci-0.2");
}

/* The node says which instruction leads to the firmware. False on any error. */
static bool call(int node, uint64_t function, uint64_t first, uint64_t second)
{
	const char *method = node >= 0 ? dt_string(node, "method") : NULL;

	if (!method)
		return false;

	bool is_hypervisor = !strcmp(method, "hvc");
	register uint64_t x0 __asm__("x0") = function;
	register uint64_t x1 __asm__("x1") = first;
	register uint64_t x2 __asm__("x2") = second;

	device_fence();
	if (is_hypervisor)
		CALL_FIRMWARE("hvc");
	else
		CALL_FIRMWARE("smc");
	return (int32_t)x0 == 0;
}

bool psci_start_hart(uint64_t firmware_id, void *entry)
{
	if (standard_node() >= 0)
		return call(standard_node(), CPU_ON, firmware_id, (uintptr_t)entry);

	int node = dt_find(-1, "arm,psci"); /* version 0.1, which cannot power off or reset */

	return call(node, dt_cell(node, "cpu_on", 0, CPU_ON), firmware_id, (uintptr_t)entry);
}

void psci_power_off(void)
{
	call(standard_node(), SYSTEM_OFF, 0, 0);
}

void psci_reset(void)
{
	call(standard_node(), SYSTEM_RESET, 0, 0);
}
