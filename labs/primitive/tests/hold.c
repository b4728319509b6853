#include "labs/primitive/tests/hold.h"
#include "kernel/log.h"

#define LONGEST_HOLD (500 * MICROSECOND) /* the intruder may need a lock that the held G has */

static int locks_held[MAX_HARTS];
static _Thread_local bool is_about_to_park;
static struct race race;
static struct g *worker; /* until it has been held */
static int probes_to_pass;
static bool may_intrude, has_intruded, was_last_probe;

static void hold(const char *when, const char *place)
{
	int64_t until = time_now() + LONGEST_HOLD;

	worker = NULL;
	log_line("one hart is held %s at %s, while the other runs", when, place);
	word_store(&may_intrude, true);
	for (unsigned rounds = 0; !word_load(&has_intruded) && time_now() < until;)
		hart_pause(&rounds);
}

static void probe(const char *when, const char *place)
{
	if (this_g() == worker && probes_to_pass-- == 0)
		hold(when, place);
}

static void expect_masked(const char *call, const char *place)
{
	EXPECT(hart_is_masked(), "%s() at %s needs hart_mask() before it", call, place);
}

void probed_spin_lock(spinlock_t *lock, const char *place)
{
	expect_masked("spin_lock", place);
	probe("before spin_lock()", place);

	int64_t until = time_now() + 20 * MILLISECOND;

	for (unsigned rounds = 0; !spin_try_lock(lock); hart_pause(&rounds))
		EXPECT(time_now() < until, "spin_lock() at %s finds a lock that is never unlocked",
		       place);
	locks_held[this_hart()->id]++;
}

void probed_spin_unlock(spinlock_t *lock, const char *place)
{
	expect_masked("spin_unlock", place);
	EXPECT(word_load(&lock->held), "spin_unlock() at %s finds the lock free", place);
	locks_held[this_hart()->id]--;
	spin_unlock(lock);
	probe("after spin_unlock()", place);
}

void probed_hart_unmask(const char *place)
{
	EXPECT(!hart_is_masked() || locks_held[this_hart()->id] <= 0,
	       "hart_unmask() at %s comes while a spinlock is still held", place);
	EXPECT(!is_about_to_park,
	       "hart_unmask() at %s comes between set_waiting() and park(), where a preemption would "
	       "queue a G that a waker queues too",
	       place);
	hart_unmask();
}

void probed_set_waiting(enum g_status reason, const char *place)
{
	expect_masked("set_waiting", place);
	probe("before set_waiting()", place);
	set_waiting(reason);
	is_about_to_park = reason != G_ACTIVE;
}

void probed_park(const char *place)
{
	expect_masked("park", place);
	EXPECT(locks_held[this_hart()->id] <= 0,
	       "park() at %s keeps a spinlock, which the waker will need", place);
	EXPECT(is_about_to_park, "park() at %s needs set_waiting() before it", place);
	if (this_g() == worker) {
		was_last_probe = true;
		hold("before park()", place);
	}
	is_about_to_park = false;
	park();
}

void probed_ready(struct g *g, const char *place)
{
	expect_masked("ready", place);
	probe("before ready()", place);
	EXPECT(word_load(&g->status) > G_DEAD,
	       "ready() at %s is given a G that is not waiting: it has been readied already, or has "
	       "not called set_waiting() yet",
	       place);
	ready(g);
	probe("after ready()", place);
}

static void work(void *unused)
{
	(void)unused;
	worker = this_g();
	race.work();
	if (worker == this_g()) {
		worker = NULL;
		was_last_probe = true;
		word_store(&may_intrude, true);
	}
}

/* This G keeps its hart, so the other hart must steal the worker. */
static void race_once(int probes)
{
	race.prepare();
	probes_to_pass = probes;
	may_intrude = has_intruded = false;
	start("worker", work, NULL);
	hart_mask();

	int64_t until = time_now() + 10 * MILLISECOND;

	for (unsigned rounds = 0; !word_load(&may_intrude); hart_pause(&rounds))
		EXPECT(time_now() < until,
		       "the call neither returned nor parked: it polls, or waits for a lock");
	hart_unmask();
	race.intrude();
	word_store(&has_intruded, true);
	settle();
	race.check();
}

void race_at_each_probe(struct race chosen)
{
	race = chosen;
	was_last_probe = false;
	for (int probes = 0; !was_last_probe; probes++)
		race_once(probes);
}
