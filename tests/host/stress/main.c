/* Runs one of the programs, and checks that it leaves no G behind. */
#include "sched/m.h"
#include "sched/policy.h"
#include "stress.h"

#include <stdio.h>
#include <string.h>

static const struct program {
	const char *name;
	void (*run)(void);
	int64_t trace_period;
} programs[] = {
	{"queues", stress_queues, 0},	      {"idle", stress_idle, 0},
	{"channels", stress_channels, 0},     {"select", stress_select, 0},
	{"locks", stress_locks, 0},	      {"timers", stress_timers, 0},
	{"lifetimes", stress_lifetimes, 0},   {"trace", stress_trace, 500 * MICROSECOND},
	{"deadlock", stress_deadlock, 0},     {"closed_send", stress_closed_send, 0},
	{"primitives", stress_primitives, 0}, {"cancellation", stress_cancellation, 0},
	{"model", stress_model, 0},
};

static const struct program *chosen;

struct worker {
	void (*fn)(int index, void *shared);
	int index;
	void *shared;
	struct waitgroup *finished;
};

static void work(void *argument)
{
	struct worker *worker = argument;

	worker->fn(worker->index, worker->shared);
	waitgroup_done(worker->finished);
}

void in_parallel(int count, void (*fn)(int index, void *shared), void *shared)
{
	struct worker *workers = zeroed(count * sizeof(*workers));
	struct waitgroup finished = {0};

	waitgroup_add(&finished, count);
	for (int i = 0; i < count; i++) {
		workers[i] = (struct worker){fn, i, shared, &finished};
		check(go(work, &workers[i]) == 0);
	}
	waitgroup_wait(&finished);
	free(workers);
}

void *zeroed(size_t size)
{
	void *block = calloc(1, size);

	check(block);
	return block;
}

int64_t soon(void)
{
	return time_now() + host_random(220 * MICROSECOND) - 20 * MICROSECOND;
}

void __cyg_profile_func_enter(void *function, void *caller);

void allow_interrupt(void)
{
	hart_mask();
	hart_unmask();
	if (sched.options.preempt == PREEMPT_CALL)
		__cyg_profile_func_enter(NULL, NULL);
}

void dawdle(void)
{
	uint32_t choice = host_random(32);

	if (choice == 0)
		g_sleep_until(soon());
	else if (choice == 1)
		host_nap(MICROSECOND);
	else if (choice < 8)
		g_yield();
}

static void run_chosen(void *unused)
{
	(void)unused;
	chosen->run();
	while (g_count() > 1)
		g_sleep(100 * MICROSECOND);
	hart_mask();
	machine_stop(0);
}

const char *__tsan_default_options(void)
{
	return "halt_on_error=1 atexit_sleep_ms=0";
}

const char *__asan_default_options(void)
{
	return "detect_stack_use_after_return=1";
}

static bool choose_policy(struct sched_options *options, const char *name)
{
	for (const struct policy *policy = __start_policies; policy < __stop_policies; policy++)
		if (!strcmp(name, policy->name))
			options->policy = policy;
	return options->policy || !strcmp(name, "go");
}

static bool choose_preemption(struct sched_options *options, const char *name)
{
	static const char *const names[] = {
		[PREEMPT_ASYNC] = "async", [PREEMPT_CALL] = "call", [PREEMPT_OFF] = "off"};

	for (options->preempt = 0; options->preempt < ARRAY_SIZE(names); options->preempt++)
		if (!strcmp(name, names[options->preempt]))
			return true;
	return false;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(programs); i++)
		if (!strcmp(argv[1], programs[i].name))
			chosen = &programs[i];

	int count = argc > 4 ? atoi(argv[2]) : 0, ps = argc > 4 ? atoi(argv[3]) : 0;
	int64_t slice = argc > 5 ? atoi(argv[5]) * MICROSECOND : DEFAULT_SLICE;
	struct sched_options options = {.gomaxprocs = ps, .slice = slice, .trace_detail = true};

	if (!chosen || count < 1 || count > MAX_HARTS || ps < 1 || ps > MAX_PS || slice < 1 ||
	    !choose_policy(&options, argc > 6 ? argv[6] : "go") ||
	    !choose_preemption(&options, argc > 7 ? argv[7] : "async")) {
		fprintf(stderr,
			"usage: stress PROGRAM HARTS PS SEED [SLICE_IN_MICROSECONDS [POLICY [PREEMPT [TRACE_MIB]]]]\n");
		return 1;
	}
	options.seed = strtoull(argv[4], NULL, 0);
	options.trace_period = chosen->trace_period;
	options.trace_size = argc > 8 ? (size_t)atoi(argv[8]) << 20 : 0;
	interrupt_handlers.device = on_device_interrupt;
	host_boot(count, &options, run_chosen);
}
