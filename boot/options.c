/* The boot options: NAME=VALUE words, then "--" and the program's arguments. */
#include "boot/boot.h"
#include "drivers/console.h"
#include "drivers/netdev.h"
#include "sched/m.h"
#include "sched/policy.h"

#include <hartgo/inspect.h>
#include <string.h>
#include <strings.h>

#define SEPARATORS " \t\r\n,"
#define BLANKS " \t\r\n"
#define ESCAPE '\x1f'
#define ESCAPE_SHIFT 0x40
#define DEFAULT_TRACE_SIZE ((size_t)64 << 20)
#define MAX_TRACE_PERIOD (3600 * SECOND)
#define LOOPBACK_NETWORK 127
#define FIRST_MULTICAST_NETWORK 224

#ifdef HARTGO_CALL_CHECKS
#define HAS_CALL_CHECKS true
#else
#define HAS_CALL_CHECKS false
#endif

static bool starts_with(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* strtol needs a G, for errno. Returns what follows the digits, or NULL if they are no number. */
static const char *read_digits(const char *text, uint64_t *number)
{
	const char *first = text;

	for (*number = 0; *text >= '0' && *text <= '9'; text++)
		if (__builtin_mul_overflow(*number, 10, number) ||
		    __builtin_add_overflow(*number, *text - '0', number))
			return NULL;
	return text == first ? NULL : text;
}

static bool read_number(const char *text, uint64_t low, uint64_t high, uint64_t *number)
{
	const char *rest = read_digits(text, number);

	return rest && !*rest && *number >= low && *number <= high;
}

/* Such as "500us" or "1.5ms". Without a unit it is `default_unit`s, or an error if that is 0. */
static bool read_duration(const char *text, int64_t default_unit, int64_t *duration)
{
	const struct {
		const char *name;
		int64_t size;
	} units[] = {{"ns", 1},		  {"us", MICROSECOND}, {"µs", MICROSECOND},
		     {"ms", MILLISECOND}, {"s", SECOND},       {"", default_unit}};
	uint64_t whole, fraction = 0, scale = 1;
	const char *rest = read_digits(text, &whole);

	if (rest && *rest == '.')
		for (rest++; *rest >= '0' && *rest <= '9' && scale < SECOND; rest++, scale *= 10)
			fraction = fraction * 10 + (*rest - '0');
	for (size_t i = 0; rest && i < ARRAY_SIZE(units); i++)
		if (units[i].size && !strcasecmp(rest, units[i].name))
			return !__builtin_mul_overflow(whole, units[i].size, duration) &&
			       !__builtin_add_overflow(*duration, fraction * units[i].size / scale,
						       duration);
	return false;
}

static bool read_switch(const char *text, bool *on)
{
	*on = !strcmp(text, "1") || !strcasecmp(text, "on") || !strcasecmp(text, "true");
	return *on || !strcmp(text, "0") || !strcasecmp(text, "off") || !strcasecmp(text, "false");
}

static bool set_gomaxprocs(struct sched_options *options, const char *value)
{
	uint64_t count = 0;
	bool valid = read_number(value, 1, MAX_PS, &count);

	options->gomaxprocs = (int)count;
	return valid;
}

static bool set_maxcpus(struct sched_options *options, const char *value)
{
	uint64_t count = 0;
	bool valid = read_number(value, 1, MAX_HARTS, &count);

	container_of(options, struct boot_options, sched)->max_harts = (int)count;
	return valid;
}

static bool set_schedtrace(struct sched_options *options, const char *value)
{
	return read_duration(value, MILLISECOND, &options->trace_period) &&
	       (!options->trace_period || options->trace_period >= MILLISECOND) &&
	       options->trace_period <= MAX_TRACE_PERIOD;
}

static bool set_scheddetail(struct sched_options *options, const char *value)
{
	return read_switch(value, &options->trace_detail);
}

/* A switch, or the most memory that the trace may take, such as "512K" or "8M". */
static bool set_trace(struct sched_options *options, const char *value)
{
	static const char units[] = "kmg";
	size_t memory = pages_stats().total;
	uint64_t count;
	bool on;

	if (read_switch(value, &on)) {
		options->trace_size = on ? MIN(memory / 4, DEFAULT_TRACE_SIZE) : 0;
		return true;
	}

	const char *rest = read_digits(value, &count);
	const char *unit =
		rest && rest[0] && !rest[1] ? strchr(units, rest[0] | ('a' - 'A')) : NULL;

	return unit && count &&
	       !__builtin_mul_overflow(count, 1024L << 10 * (unit - units), &options->trace_size) &&
	       options->trace_size <= memory;
}

static bool set_slice(struct sched_options *options, const char *value)
{
	return read_duration(value, 0, &options->slice) && options->slice >= SCHED_SLICE_MIN &&
	       options->slice <= SCHED_SLICE_MAX;
}

static bool set_seed(struct sched_options *options, const char *value)
{
	return read_number(value, 0, UINT64_MAX, &options->seed);
}

static bool set_accounting(struct sched_options *options, const char *value)
{
	return read_switch(value, &options->accounting);
}

static bool set_dumpkey(struct sched_options *options, const char *value)
{
	(void)options;
	return read_switch(value, &console_has_dump_key);
}

static bool set_preempt(struct sched_options *options, const char *value)
{
	for (options->preempt = 0; options->preempt <= PREEMPT_OFF; options->preempt++)
		if (!strcasecmp(value, preempt_mode_name(options->preempt)))
			return true;
	return false;
}

static bool set_packing(struct sched_options *options, const char *value)
{
	static const char *const names[] = {
		[PACKING_AUTO] = "auto", [PACKING_ALWAYS] = "always", [PACKING_OFF] = "off"};
	enum packing_mode *mode = &container_of(options, struct boot_options, sched)->packing;

	for (*mode = 0; *mode < ARRAY_SIZE(names); ++*mode)
		if (!strcasecmp(value, names[*mode]))
			return true;
	return false;
}

/* The app's policies are linked first, so one of them can take the place of the kernel's. */
static bool set_policy(struct sched_options *options, const char *value)
{
	options->policy = NULL;
	for (const struct policy *policy = __start_policies; policy < __stop_policies; policy++) {
		if (!strcasecmp(value, policy->name)) {
			if (!policy->key)
				fatal("the policy %s has no key function", policy->name);
			options->policy = policy;
			return true;
		}
	}
	return !strcasecmp(value, "go");
}

/* A host's address, such as "10.0.2.15". Returns what follows it, or NULL. */
static const char *read_address(const char *text, uint32_t *address)
{
	uint8_t bytes[4];

	for (size_t i = 0; i < sizeof(bytes); i++) {
		uint64_t number;

		if ((i && *text++ != '.') || !(text = read_digits(text, &number)) || number > 255)
			return NULL;
		bytes[i] = number;
	}
	memcpy(address, bytes, sizeof(bytes));
	return bytes[0] && bytes[0] < FIRST_MULTICAST_NETWORK ? text : NULL;
}

static bool set_ip(struct sched_options *options, const char *value)
{
	uint64_t prefix = 24;
	const char *rest = read_address(value, &netdev_addresses.own);

	(void)options;
	if (!strcasecmp(value, "dhcp")) {
		netdev_addresses.own = 0;
		return true;
	}
	if (!rest || (netdev_addresses.own & 0xff) == LOOPBACK_NETWORK ||
	    (*rest && !(*rest == '/' && read_number(rest + 1, 1, 30, &prefix))))
		return false;
	netdev_addresses.netmask = __builtin_bswap32(UINT32_MAX << (32 - prefix));

	uint32_t host = netdev_addresses.own & ~netdev_addresses.netmask;

	return host && host != ~netdev_addresses.netmask;
}

static bool set_gateway(struct sched_options *options, const char *value)
{
	const char *rest = read_address(value, &netdev_addresses.gateway);

	(void)options;
	return rest && !*rest;
}

static bool set_dns(struct sched_options *options, const char *value)
{
	const char *rest = read_address(value, &netdev_addresses.name_server);

	(void)options;
	return rest && !*rest;
}

static void check_gateway(const struct netdev_addresses *addresses)
{
	if (addresses->gateway &&
	    (!addresses->own || (addresses->gateway ^ addresses->own) & addresses->netmask))
		fatal("bad boot option gateway: it takes an address in the network that ip= gives");
}

static char policy_names[160] = "one of go";

static void list_policies(void)
{
	for (const struct policy *policy = __start_policies; policy < __stop_policies; policy++) {
		strlcat(policy_names, ", ", sizeof(policy_names));
		strlcat(policy_names, policy->name, sizeof(policy_names));
	}
}

static const struct option {
	const char *name;
	bool (*set)(struct sched_options *options, const char *value);
	const char *accepts;
} known_options[] = {
	{"gomaxprocs", set_gomaxprocs, "a number from 1 to 256"},
	{"maxcpus", set_maxcpus, "a number from 1 to 64"},
	{"schedtrace", set_schedtrace, "a period in milliseconds from 1 to 3600000, or 0 for none"},
	{"scheddetail", set_scheddetail, "0 or 1"},
	{"trace", set_trace, "0, 1, or a size that the memory holds, such as 512K or 8M"},
	{"preempt", set_preempt, "async, call or off"},
	{"packing", set_packing, "auto, always or off"},
	{"policy", set_policy, policy_names},
	{"accounting", set_accounting, "0 or 1"},
	{"dumpkey", set_dumpkey, "0 or 1"},
	{"slice", set_slice, "a duration with its unit, from 10us to 3600s, such as 500us or 10ms"},
	{"seed", set_seed, "a whole number from 0 to 2^64 - 1"},
	{"ip", set_ip, "dhcp, or a host's address and prefix length, such as 192.168.1.50/24"},
	{"gateway", set_gateway, "an address, such as 192.168.1.1"},
	{"dns", set_dns, "an address, such as 192.168.1.1"},
};

static void apply(struct sched_options *options, char *word)
{
	if (starts_with(word, "GODEBUG=")) /* Go's spelling: its own options follow */
		word += strlen("GODEBUG=");
	if (!*word)
		return;

	size_t name_length = strcspn(word, "=");
	const char *value = word[name_length] ? word + name_length + 1 : "";

	word[name_length] = '\0';
	for (const struct option *o = known_options; o < known_options + ARRAY_SIZE(known_options);
	     o++) {
		if (strcasecmp(word, o->name) != 0)
			continue;
		if (!o->set(options, value))
			fatal("bad boot option %s=%.60s: it takes %s", o->name, value, o->accepts);
		return;
	}
	log_begin();
	log_printf("hartgo: unknown boot option \"%.100s\" skipped\n", word);
	log_end();
}

/* Cuts the next word out of *rest. NULL at the end. */
static char *next_word(char **rest, const char *separators)
{
	return strtok_r(NULL, separators, rest);
}

/* Applies the options in `text`. Returns a copy of what follows "--". */
static char *apply_all(struct sched_options *options, const char *text)
{
	size_t size = strlen(text) + 1;
	char *rest = heap_alloc(size, NEED_ORDINARY), *word;

	if (!rest)
		fatal("too little memory");
	memcpy(rest, text, size);
	while ((word = next_word(&rest, SEPARATORS)) && strcmp(word, "--") != 0)
		apply(options, word);
	return rest;
}

/* `hartgo run` keeps an argument whole: a blank in it comes as ESCAPE and a shifted character. */
static void unescape(char *word)
{
	const char *from = word;

	for (; *from; from++)
		*word++ = (char)(*from == ESCAPE && from[1] ? *++from - ESCAPE_SHIFT : *from);
	*word = '\0';
}

void options_parse(struct boot_options *options, const char *command_line)
{
	*options = (struct boot_options){
		.sched = {.slice = DEFAULT_SLICE},
		.max_harts = MAX_HARTS,
		.argv = heap_alloc((strlen(command_line) / 2 + 3) * sizeof(char *), NEED_ORDINARY),
	};
	if (!options->argv)
		fatal("too little memory");
	list_policies();
	apply_all(&options->sched, hartgo_boot_options);

	char *rest = apply_all(&options->sched, command_line);

	if (options->sched.preempt == PREEMPT_CALL && !HAS_CALL_CHECKS)
		fatal("bad boot option preempt=call: this image has no checks in it. Build it with ARGS=preempt=call, or with hartgo-cc --preempt=call");
	check_gateway(&netdev_addresses);
	options->argv[options->argc++] = "app";
	while ((options->argv[options->argc] = next_word(&rest, BLANKS)))
		unescape(options->argv[options->argc++]);
}
