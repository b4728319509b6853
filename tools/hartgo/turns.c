/*
 * A library for the host, which is loaded into QEMU so that counted runs repeat.
 *
 * One thread of QEMU's runs the harts. Another, the main loop, moves the clock on to the next timer
 * whenever it wakes and finds them all halted. If it wakes just as the last one halts, that hart's
 * latest instructions have not been counted yet, and the clock goes too far by as many; a moment
 * later, it changes which hart goes first. So here the two threads take turns: each runs only while
 * the other sleeps.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Harts that are never idle must not shut the main loop out, as it brings their input. */
#define PATIENCE_NS 250000000
#define SECOND_NS 1000000000

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool has_turn;
static atomic_bool has_had_input; /* the run cannot repeat any more, and should be prompt instead */

static int (*real_ppoll)(struct pollfd *, nfds_t, const struct timespec *, const sigset_t *);
static int (*real_cond_wait)(pthread_cond_t *, pthread_mutex_t *);

__attribute__((constructor)) static void find_real_functions(void)
{
	real_ppoll = dlsym(RTLD_NEXT, "ppoll");
	real_cond_wait = dlsym(RTLD_NEXT, "pthread_cond_wait");
}

static void take_turn(void)
{
	struct timespec limit;

	clock_gettime(CLOCK_MONOTONIC, &limit);
	limit.tv_sec += (limit.tv_nsec + PATIENCE_NS) / SECOND_NS;
	limit.tv_nsec = (limit.tv_nsec + PATIENCE_NS) % SECOND_NS;
	has_turn = !has_had_input && !pthread_mutex_clocklock(&turn, CLOCK_MONOTONIC, &limit);
}

static void end_turn(void)
{
	if (has_turn)
		pthread_mutex_unlock(&turn);
	has_turn = false;
}

/* QEMU's threads wake each other through other kinds of file. */
static bool is_input(const struct pollfd *file)
{
	struct stat status;

	return file->revents && !fstat(file->fd, &status) &&
	       (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

/* Otherwise a slow reader of the console would make the UART look busy to the guest. */
static void make_output_block(void)
{
	fcntl(STDOUT_FILENO, F_SETFL, fcntl(STDOUT_FILENO, F_GETFL) & ~O_NONBLOCK);
}

/* Where the main loop sleeps. */
int ppoll(struct pollfd *files, nfds_t count, const struct timespec *limit, const sigset_t *mask)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, make_output_block);
	end_turn();

	int ready = real_ppoll(files, count, limit, mask);

	if (ready < 0)
		return ready;
	for (nfds_t i = 0; i < count && !has_had_input; i++)
		has_had_input = is_input(&files[i]);
	take_turn();
	return ready;
}

/* Where the harts' thread sleeps. */
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
	end_turn();

	int error = real_cond_wait(condition, mutex);

	pthread_mutex_unlock(mutex); /* the other thread needs it to finish its turn */
	take_turn();
	pthread_mutex_lock(mutex);
	return error;
}
