/* A job is {name, arrival, burst, work, return_at}. The first keeps the hart while others queue. */
#include "labs/policy/tests/jobs.h"

#define HOUR INT64_C(3600000000)

TEST(five_jobs, "The G with the highest response ratio runs next", .points = 3,
     .options = "policy=hrrn")
{
	EXPECT_ORDER("ABCED", {'A', 0, 300}, {'B', 200, 600}, {'C', 400, 400}, {'D', 600, 500},
		     {'E', 800, 200});
}

TEST(whole_queue, "Every queued G is considered, wherever it lies in the queue", .points = 2,
     .options = "policy=hrrn")
{
	EXPECT_ORDER("AGDIBFHCE", {'A', 0, 5000}, {'B', 100, 400}, {'C', 200, 1100},
		     {'D', 300, 100}, {'E', 400, 1600}, {'F', 500, 600}, {'G', 600, 50},
		     {'H', 700, 800}, {'I', 800, 200});
}

TEST(no_starvation, "A long job's ratio grows while it waits, until it passes the short ones",
     .points = 2, .options = "policy=hrrn")
{
	EXPECT_ORDER("ABCLDE", {'A', 0, 200}, {'L', 20, 1000}, {'B', 100, 200}, {'C', 300, 200},
		     {'D', 500, 200}, {'E', 700, 200});
}

TEST(close_ratios, "A ratio of 1.84 beats one of 1.80", .options = "policy=hrrn")
{
	EXPECT_ORDER("ACB", {'A', 0, 2000}, {'B', 200, 2250}, {'C', 1160, 1000});
}

TEST(no_preemption, "A running G keeps the hart, however long it runs and whoever arrives",
     .options = "policy=hrrn slice=100us")
{
	EXPECT_ORDER("ACB", {'A', 0, 15000}, {'B', 100, 500}, {'C', 200, 20});
}

TEST(no_burst, "Gs without a burst go ahead of all others, and the longest waiter among them first",
     .options = "policy=hrrn")
{
	EXPECT_ORDER("AFECDB", {'A', 0, 3000}, {'B', 100, 20}, {'C', 2000, 0, 50},
		     {'D', 2900, 0, 50}, {'E', 1000, 0, 50}, {'F', 500, 0, 50});
}

TEST(long_bursts, "Bursts of an hour are compared correctly, with no overflow and no rounding",
     .options = "policy=hrrn")
{
	EXPECT_ORDER("AECDB", {'A', 0, 30000}, {'B', 1000, HOUR, 20}, {'C', 7000, HOUR / 2, 20},
		     {'D', 9000, HOUR / 3 * 2, 20}, {'E', 20000, HOUR / 6, 20});
}

TEST(second_wait, "A G's wait begins again each time that it joins the queue",
     .options = "policy=hrrn")
{
	EXPECT_ORDER("ABCDB", {'A', 0, 2000}, {'B', 100, 100, 0, 3900}, {'C', 1900, 2000},
		     {'D', 3000, 200});
	EXPECT_ORDER("ABCBD", {'A', 0, 2000}, {'B', 100, 100, 0, 3500}, {'C', 1900, 2000},
		     {'D', 3000, 400});
}
