/* A futex. Words are hashed to queues, so that Gs on different words seldom share a lock. */
#include "labs/primitive/futex.h"
#include "sched/park.h"

#define BUCKETS 61

/* It lies on its G's stack, and is gone as soon as that G runs again. */
struct sleeper {
	link_t link;
	atomic_int *word;
	struct g *g;
};

static struct bucket {
	spinlock_t lock;
	link_t sleepers; /* oldest first */
} buckets[BUCKETS];

static struct bucket *lock_bucket_of(const atomic_int *word)
{
	struct bucket *bucket = &buckets[(uintptr_t)word / sizeof(*word) % BUCKETS];

	spin_lock(&bucket->lock);
	if (!bucket->sleepers.next)
		list_init(&bucket->sleepers);
	return bucket;
}

int futex_wait(atomic_int *word, int expected)
{
	hart_mask();

	struct sleeper self = {.word = word, .g = this_g()};
	struct bucket *bucket = lock_bucket_of(word);
	bool waits = *word == expected; /* under the lock, which a waker needs too */

	if (waits) {
		list_append(&bucket->sleepers, &self.link);
		set_waiting(G_SEMA);
	}
	spin_unlock(&bucket->lock);
	if (waits)
		park();
	hart_unmask();
	return waits ? 0 : -EAGAIN;
}

/* Moves up to `most` of the word's sleepers to `chosen`, and returns how many. */
static int choose_sleepers(atomic_int *word, int most, link_t *chosen)
{
	struct bucket *bucket = lock_bucket_of(word);
	int count = 0;

	for (link_t *link = bucket->sleepers.next; link != &bucket->sleepers && count < most;) {
		struct sleeper *sleeper = container_of(link, struct sleeper, link);

		link = link->next;
		if (sleeper->word == word) {
			list_remove(&sleeper->link);
			list_append(chosen, &sleeper->link);
			count++;
		}
	}
	spin_unlock(&bucket->lock);
	return count;
}

int futex_wake(atomic_int *word, int most)
{
	link_t chosen = LIST_EMPTY(chosen);

	hart_mask();

	int count = choose_sleepers(word, most, &chosen);

	while (!list_is_empty(&chosen)) {
		struct sleeper *oldest = container_of(chosen.next, struct sleeper, link);

		list_remove(&oldest->link);
		ready(oldest->g);
	}
	hart_unmask();
	return count;
}
