/* The boot options. A line is refused, or gives values within their limits. */
#include "fuzz.h"

#define strlcat(to, from, size) snprintf((to) + strlen(to), (size)-strlen(to), "%s", from)
#include "boot/options.c" /* NOLINT(bugprone-suspicious-include) */

#define MEMORY ((size_t)256 << 20)

const char hartgo_boot_options[] = "";
struct netdev_addresses netdev_addresses;
bool console_has_dump_key;

POLICY(keyless);

struct memory_stats pages_stats(void)
{
	return (struct memory_stats){.total = MEMORY};
}

void log_begin(void)
{
}

void log_printf(const char *format, ...)
{
	log_line("%s", format);
}

void log_end(void)
{
}

static void try_input(void)
{
	struct boot_options options;
	const struct sched_options *chosen = &options.sched;

	netdev_addresses = (struct netdev_addresses){0};
	options_parse(&options, input_text());
	CHECK(chosen->gomaxprocs >= 0 && chosen->gomaxprocs <= MAX_PS);
	CHECK(chosen->slice >= SCHED_SLICE_MIN && chosen->slice <= SCHED_SLICE_MAX);
	CHECK(chosen->trace_period >= 0 && chosen->trace_period <= MAX_TRACE_PERIOD);
	CHECK(chosen->trace_size <= MEMORY && chosen->preempt <= PREEMPT_OFF);
	CHECK(options.max_harts >= 1 && options.max_harts <= MAX_HARTS);
	CHECK(options.packing <= PACKING_OFF && !options.argv[options.argc]);
	CHECK(!netdev_addresses.own || netdev_addresses.own & ~netdev_addresses.netmask);
}
