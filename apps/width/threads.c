/* POSIX threads. Any G may make their calls, so the crowds are of Gs. */
#include "width.h"

#include <pthread.h>
#include <semaphore.h>

#define THREADS                                                                                    \
	"threads",                                                                                 \
	{                                                                                          \
		10, 100, 1000, 10000                                                               \
	}
#define MOST_THREADS 10000
#define MOST_KEYS 1000

static pthread_barrier_t barrier;
static sem_t semaphore;
static pthread_key_t keys[MOST_KEYS];
static long key_count;

static void *set_last_key(void *value)
{
	if (key_count)
		MUST(!pthread_setspecific(keys[key_count - 1], value));
	return NULL;
}

static void create_and_join(long count)
{
	static pthread_t threads[MOST_THREADS];

	for (long i = 0; i < count; i++)
		MUST(!pthread_create(&threads[i], NULL, set_last_key, threads));
	for (long i = 0; i < count; i++)
		MUST(!pthread_join(threads[i], NULL));
}

static void make_keys(long count)
{
	while (key_count < count)
		MUST(!pthread_key_create(&keys[key_count++], NULL));
	while (count == NOTHING && key_count)
		pthread_key_delete(keys[--key_count]);
}

static void use_key(long count)
{
	set_last_key(keys);
	MUST(pthread_getspecific(keys[count - 1]) == keys);
}

static void use_key_in_thread(long unused)
{
	(void)unused;
	create_and_join(1);
}

static void hold_mutex(long unused)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	(void)unused;
	pthread_mutex_lock(&mutex);
	sched_yield();
	pthread_mutex_unlock(&mutex);
}

static void hold_rwlock(long unused)
{
	static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;

	(void)unused;
	pthread_rwlock_wrlock(&lock);
	sched_yield();
	pthread_rwlock_unlock(&lock);
	pthread_rwlock_rdlock(&lock);
	pthread_rwlock_unlock(&lock);
}

static void make_barrier_and_semaphore(long count)
{
	if (count != NOTHING)
		MUST(!pthread_barrier_init(&barrier, NULL, count) && !sem_init(&semaphore, 0, 1));
}

static void meet(long unused)
{
	(void)unused;
	pthread_barrier_wait(&barrier);
}

static void hold_semaphore(long unused)
{
	(void)unused;
	sem_wait(&semaphore);
	sched_yield();
	sem_post(&semaphore);
}

static void meet_by_broadcast(long count)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static pthread_cond_t all_here = PTHREAD_COND_INITIALIZER;
	static long arrivals;

	pthread_mutex_lock(&mutex);
	arrivals = (arrivals + 1) % count;
	if (arrivals) /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions) */
		pthread_cond_wait(&all_here, &mutex);
	else
		pthread_cond_broadcast(&all_here);
	pthread_mutex_unlock(&mutex);
}

const struct job thread_jobs[] = {
	{"pthread_create", THREADS, per_item, create_and_join, NULL, CONSTANT},
	{"pthread_key", "keys", {1, 10, 100, MOST_KEYS}, per_call, use_key, make_keys, CONSTANT},
	{"pthread_first_key",
	 "keys",
	 {1, 10, 100, MOST_KEYS},
	 per_call,
	 use_key_in_thread,
	 make_keys,
	 LINEAR},
	{"pthread_mutex", THREADS, in_crowd, hold_mutex, NULL, CONSTANT},
	{"pthread_rwlock", THREADS, in_crowd, hold_rwlock, NULL, CONSTANT},
	{"pthread_cond", THREADS, in_crowd, meet_by_broadcast, NULL, CONSTANT},
	{"pthread_barrier", THREADS, in_crowd, meet, make_barrier_and_semaphore, CONSTANT},
	{"pthread_sem", THREADS, in_crowd, hold_semaphore, make_barrier_and_semaphore, CONSTANT},
	{0},
};
