/* <hartgo/inspect.h>, and programs for the dump key. */
#include "check.h"

#include <hartgo/inspect.h>
#include <hartgo/serial.h>

static struct chan *empty, *full;
static struct mutex mutex;
static struct rwmutex rwmutex;
static struct waitgroup group;
static struct sync_cond cond;
static struct sync_sema sema;

struct search {
	const char *name;
	struct g_info found;
	long visits;
};

static void match_name(const struct g_info *g, void *arg)
{
	struct search *search = arg;

	if (!strcmp(g->name, search->name)) {
		search->found = *g;
		search->visits++;
	}
}

static struct g_info find(const char *name)
{
	struct search search = {.name = name};

	CHECK_EQUAL(inspect_gs(match_name, &search), 0);
	CHECK_EQUAL(search.visits, 1);
	return search.found;
}

static void start(const char *name, void (*fn)(void *), void *arg)
{
	CHECK_EQUAL(go_with((struct g_options){.name = name}, fn, arg), 0);
}

static OPAQUE void wait_in_way(void *way)
{
	struct mutex own = {0};

	switch (*(char *)way) {
	case 'r':
		chan_recv(empty, NULL);
		break;
	case 's':
		chan_send(full, "x");
		break;
	case 'b':
		chan_select((struct select_case[]){case_recv(NULL, NULL, NULL),
						   case_recv(empty, NULL, NULL),
						   case_send(full, "x")},
			    3, 1000 * SECOND);
		break;
	case 'm':
		mutex_lock_until(&mutex, 2000 * SECOND);
		break;
	case 'l':
		rwmutex_lock(&rwmutex);
		break;
	case 'w':
		waitgroup_wait(&group);
		break;
	case 'c':
		mutex_lock(&own);
		sync_cond_wait(&cond, &own);
		break;
	default:
		sync_sema_acquire(&sema);
	}
	g_yield(); /* so that no call above is a tail call */
}

/* `lines` is a format for up to two addresses. */
static void check_wait(char *way, const void *awaited, const char *lines, const void *first,
		       const void *second)
{
	char report[1000], expected[200];

	start(way, wait_in_way, way);
	while (find(way).state != G_STATE_WAITING)
		g_sleep(MILLISECOND);
	g_sleep(10 * MILLISECOND); /* counted, that is time enough for packing=always */
	CHECK(find(way).awaited == awaited && !strcmp(find(way).function, "wait_in_way"));
	CHECK_EQUAL(inspect_report(find(way).id, report, sizeof(report)), strlen(report));
	snprintf(expected, sizeof(expected), lines, first, second);
	if (!strstr(report, expected) || !strstr(report, "  wait_in_way ("))
		FAIL("%s lacks %s", report, expected);
}

CASE(reports_name_what_is_awaited)
{
	empty = chan_make(1, 0);
	full = chan_make(1, 1);
	chan_send(full, "x");
	mutex_lock(&mutex);
	rwmutex_read_lock(&rwmutex);
	waitgroup_add(&group, 3);

	check_wait("r", empty, "waits to receive from channel %p\n", empty, NULL);
	check_wait("s", full, "waits to send to channel %p, which holds 1 of 1\n", full, NULL);
	check_wait("b", NULL,
		   "[select]:\n  waits to receive from channel %p\n"
		   "  waits to send to channel %p, which holds 1 of 1\n  waits until 1000000ms",
		   empty, full);
	check_wait("m", &mutex, "mutex %p, which G1 holds\n  waits until 2000000ms", &mutex, NULL);
	check_wait("l", &rwmutex, "rwmutex %p, whose readers number 1\n", &rwmutex, NULL);
	check_wait("w", &group, "wait group %p, whose counter is 3\n", &group, NULL);
	check_wait("c", &cond, "condition variable %p\n", &cond, NULL);
	check_wait("e", &sema, "semaphore %p\n", &sema, NULL);
	CHECK(find("m").deadline == 2000 * SECOND && find("r").deadline == FOREVER);

	char start_only[5];

	CHECK(inspect_report(1, start_only, sizeof(start_only)) > 30);
	CHECK(!strcmp(start_only, "G1 \""));
	CHECK_EQUAL(inspect_report(12345, NULL, 0), -ESRCH);
	printf("all named, %s\n", memory_stats().packs >= 8 ? "packed" : "not packed");
	exit(0);
}

CASE(names_are_plain_text)
{
	static const char *const names[][2] = {
		{"\033[2J\a\r\n\x7f", "\\x1b[2J\\x07\\x0d\\x0a\\x7f"},
		{"\"\\", "\\x22\\x5c"},
		{"\xc2\x9b \x9b", "\\xc2\\x9b \\x9b"},
		{"größe 调度 🐹", "größe 调度 🐹"},
		{"\xe2\x80\xae \xc0\x9b \xe8\xb0", "\\xe2\\x80\\xae \\xc0\\x9b \\xe8\\xb0"},
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		start(names[i][0], spin, NULL);
		find(names[i][1]);
	}
}

static void do_nothing(UNUSED void *arg)
{
}

static void nap_until_stopped(UNUSED void *arg)
{
	while (!stop)
		g_sleep(10 * MILLISECOND);
}

/* It makes and ends Gs, frees their descriptors, and walks too. */
static void disturb_then_match(const struct g_info *g, void *search)
{
	start_gs(40, do_nothing);
	g_yield();
	memory_stats();
	find("main");
	match_name(g, search);
}

CASE(walk_meets_each_lasting_g_once)
{
	struct search search = {.name = "lasting"};

	for (int i = 0; i < 50; i++)
		start("lasting", nap_until_stopped, NULL);
	CHECK_EQUAL(inspect_gs(disturb_then_match, &search), 0);
	CHECK_EQUAL(search.visits, 50);
}

static void report_on_main(UNUSED void *arg)
{
	char report[500];

	for (int i = 0; i < 20; i++)
		CHECK(inspect_report(1, report, sizeof(report)) > 0 && strstr(report, "  main ("));
}

CASE(harts_freeze_each_other)
{
	run_gs(4, report_on_main);
}

static void count_turns(UNUSED void *arg)
{
	static atomic_ulong last;

	for (int turns = 0; !stop;)
		if (atomic_exchange(&last, g_id()) != g_id() && ++turns == 5)
			stop = true;
}

static void shorten_slice_soon(UNUSED void *arg)
{
	g_sleep(2 * MILLISECOND);
	CHECK_EQUAL(sched_set_slice(200 * MICROSECOND), 0);
}

/* Counted, on one hart. */
CASE(shorter_slice_acts_at_once)
{
	int64_t begin = time_now();

	CHECK_EQUAL(sched_set_slice(SCHED_SLICE_MIN - 1), -EINVAL);
	CHECK_EQUAL(sched_set_slice(SCHED_SLICE_MAX + 1), -EINVAL);
	CHECK_EQUAL(sched_set_slice(SCHED_SLICE_MAX), 0);
	CHECK_EQUAL(go_with((struct g_options){.realtime = true}, shorten_slice_soon, NULL), 0);
	start_gs(2, count_turns);
	g_sleep(6 * MILLISECOND);
	CHECK(stop && inspect_sched().slice == 200 * MICROSECOND);
	CHECK_RANGE(time_now() - begin, 0, 8 * MILLISECOND);
}

static OPAQUE void loop_for_good(UNUSED void *arg)
{
	for (;;)
		;
}

static void announce_and_loop(UNUSED void *arg)
{
	static atomic_int looping;

	if (++looping == num_cpu())
		puts("stuck");
	loop_for_good(NULL);
}

static void count_waiting(const struct g_info *g, void *count)
{
	*(long *)count += g->awaited == &group;
}

CASE(get_stuck)
{
	waitgroup_add(&group, 1);
	for (int i = 0; i < 60; i++)
		start("crowd", wait_in_way, "w");
	for (long waiting = 0; waiting < 60; g_sleep(MILLISECOND)) {
		waiting = 0;
		inspect_gs(count_waiting, &waiting);
	}
	start_gs(num_cpu(), announce_and_loop);
	g_sleep(FOREVER);
}

CASE(show_a_line_in_hex)
{
	puts("line?");
	for (int byte; (byte = getchar()) != '\n';)
		printf("%02x", byte);
	printf("\n");
	CHECK_EQUAL(console_use_keys(), -EBUSY);
}
