/* No G here waits with a deadline, so a lost wake-up ends in the kernel's report of a deadlock. */
#include "labs/harness/harness.h"
#include "labs/wakeup/job_queue.h"

#include <stdatomic.h>

static struct job_queue *queue;
static struct waitgroup finished;
static atomic_int sum, puts_done, refusals;
static uint64_t last_started;

static void make_queue(size_t capacity)
{
	if (queue)
		job_queue_free(queue);
	queue = job_queue_make(capacity);
	EXPECT(queue, "job_queue_make() returned NULL");
	sum = puts_done = refusals = 0;
}

static void get_one(void)
{
	int job;

	if (job_queue_get(queue, &job))
		sum += job;
	else
		refusals++;
}

static void put_one(void)
{
	refusals += !job_queue_put(queue, 1);
	puts_done++;
}

static void call_and_finish(void *fn)
{
	last_started = g_id();
	((void (*)(void))fn)();
	waitgroup_done(&finished);
}

static void start_gs(int count, const char *name, void (*fn)(void))
{
	waitgroup_add(&finished, count);
	while (count--)
		start(name, call_and_finish, fn);
}

/* A wait with a timeout would hide a lost wake-up, and only make it late. */
static void expect_all_to_finish_soon(void)
{
	int64_t began = time_now();

	waitgroup_wait(&finished);
	EXPECT(time_now() - began < MILLISECOND, "a G woke %ld us late",
	       (time_now() - began) / MICROSECOND);
}

static void put_five_and_close(void)
{
	for (int job = 1; job <= 5; job++)
		EXPECT(job_queue_put(queue, job), "job_queue_put() refused a job before the close");
	job_queue_close(queue);
	EXPECT(!job_queue_put(queue, 6), "job_queue_put() took a job after the close");
}

TEST(in_order, "Jobs come out in order, those that were queued at the close included")
{
	int job;

	make_queue(2);
	start_gs(1, "putter", put_five_and_close);
	for (int expected = 1; expected <= 5; expected++) {
		EXPECT(job_queue_get(queue, &job), "job %d never came", expected);
		EXPECT(job == expected, "wrong order: job %d came in place of %d", job, expected);
	}
	EXPECT(!job_queue_get(queue, &job), "a job came from a closed and empty queue");
	expect_all_to_finish_soon();
}

static void expect_to_sleep_until_close(const char *name, void (*fn)(void))
{
	start_gs(3, name, fn);
	settle();

	uint64_t before = switches_of(last_started);

	g_sleep(20 * MILLISECOND);
	EXPECT(switches_of(last_started) == before, "a %s polls: it ran %lu times in 20 ms", name,
	       switches_of(last_started) - before);
	job_queue_close(queue);
	expect_all_to_finish_soon();
	EXPECT(refusals == 3, "%d of the 3 waits that the close ended returned false", refusals);
}

static void prepare_empty(void)
{
	make_queue(1);
}

static void prepare_full(void)
{
	make_queue(1);
	put_one();
}

TEST(quiet_waits, "Waiting Gs do not run, and a close wakes them all", .options = "accounting=1")
{
	prepare_empty();
	expect_to_sleep_until_close("getter", get_one);
	prepare_full();
	expect_to_sleep_until_close("putter", put_one);
}

TEST(two_jobs, "Two getters wait, two jobs come, and each getter takes one", .points = 3)
{
	make_queue(4);
	start_gs(2, "getter", get_one);
	settle();
	put_one();
	put_one();
	expect_all_to_finish_soon();
	EXPECT(sum == 2, "the getters took %d jobs", sum);
}

TEST(two_places, "Two putters wait, two jobs leave, and each putter adds one")
{
	make_queue(2);
	put_one();
	put_one();
	start_gs(2, "putter", put_one);
	settle();
	get_one();
	get_one();
	expect_all_to_finish_soon();
	get_one();
	get_one();
	EXPECT(sum == 4, "4 jobs went in, and %d came out", sum);
}

TEST(job_is_snatched, "A woken getter may find that another G has taken the job")
{
	make_queue(4);
	start_gs(1, "getter", get_one);
	settle();
	put_one();
	start_gs(1, "latecomer", get_one); /* it is in runnext, so it runs first */
	settle();
	EXPECT(sum == 1 && !refusals, "one job came, and both getters returned");
	put_one();
	expect_all_to_finish_soon();
	EXPECT(sum == 2, "2 jobs went in, and %d came out", sum);
}

TEST(room_is_snatched, "A woken putter may find that another G has taken the room")
{
	prepare_full();
	start_gs(1, "putter", put_one);
	settle();
	get_one();
	start_gs(1, "latecomer", put_one);
	settle();
	EXPECT(puts_done == 2, "there was room for one job, and %d puts returned", puts_done - 1);
	get_one();
	expect_all_to_finish_soon();
	get_one();
	EXPECT(sum == 3, "3 jobs went in, and %d came out", sum);
}

static int64_t closed_at;

static void close_queue(void)
{
	closed_at = time_now();
	job_queue_close(queue);
}

static void expect_prompt_refusal(void)
{
	EXPECT(refusals == 1, "the call returned true after the close");
	EXPECT(time_now() - closed_at < 100 * MICROSECOND,
	       "the call returned %ld us after the close", (time_now() - closed_at) / MICROSECOND);
}

TEST(close_any_time, "A close may come at any instruction of a get or a put that is about to wait",
     .points = 3)
{
	race_at_each_instruction(
		(struct race){prepare_empty, get_one, close_queue, expect_prompt_refusal});
	race_at_each_instruction(
		(struct race){prepare_full, put_one, close_queue, expect_prompt_refusal});
}

static void expect_job(void)
{
	EXPECT(sum == 1, "the getter returned without the job");
}

static void expect_room(void)
{
	get_one();
	EXPECT(sum == 2 && !refusals, "2 jobs went in, and %d came out", sum);
}

TEST(job_any_time,
     "A job, or room for one, may come at any instruction of a call that waits for it")
{
	race_at_each_instruction((struct race){prepare_empty, get_one, put_one, expect_job});
	race_at_each_instruction((struct race){prepare_full, put_one, get_one, expect_room});
}
