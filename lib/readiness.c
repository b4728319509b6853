#include "lib/readiness.h"
#include "kernel/heap.h"
#include "sched/gate.h"
#include "sched/woken.h"

/*
 * A select may still be leaving these when their file is freed. So they are kept for another file,
 * and never freed themselves.
 */
struct gates {
	struct chan *readable, *writable;
	struct gates *next_spare;
};

static spinlock_t lock; /* for the spares, and every file's readiness, watchers and gates */
static struct gates *spares;

static void lock_readiness(void)
{
	hart_mask();
	spin_lock(&lock);
}

static void unlock_readiness(void)
{
	spin_unlock(&lock);
	deliver_woken(this_m());
	hart_unmask();
}

/* The lock is held. */
static void announce(struct file *file, unsigned ready)
{
	if (file->ready & POLLNVAL)
		return;
	word_store(&file->ready, ready);
	for (struct watcher *watcher = file->watchers; watcher; watcher = watcher->next)
		if (ready & watcher->events)
			poll_signal_in_interrupt(watcher->event);
	if (file->gates) {
		gate_set(file->gates->readable, ready & (POLLIN | READY_TO_FAIL));
		gate_set(file->gates->writable, ready & (POLLOUT | READY_TO_FAIL));
	}
}

void file_report(struct file *file, unsigned ready)
{
	if (word_load(&file->ready) == ready)
		return;
	lock_readiness();
	announce(file, ready);
	unlock_readiness();
}

void file_report_masked(struct file *file, unsigned ready)
{
	spin_lock(&lock);
	announce(file, ready);
	spin_unlock(&lock);
}

void file_report_closed(struct file *file)
{
	lock_readiness();
	announce(file, POLLNVAL);
	if (file->gates) {
		file->gates->next_spare = spares;
		spares = file->gates;
		file->gates = NULL;
	}
	unlock_readiness();
}

unsigned file_readiness(struct file *file)
{
	if (unlikely(!word_load_acquire(&file->is_watched))) {
		if (file->operations->start_reporting)
			file->operations->start_reporting(file);
		else
			file_report(file, READY_TO_READ | READY_TO_WRITE);
		word_store_release(&file->is_watched, true);
	}
	return word_load(&file->ready);
}

/* Watchers */

void watcher_add(struct watcher *watcher, struct file *file)
{
	lock_readiness();
	watcher->place = &file->watchers;
	watcher->next = file->watchers;
	if (watcher->next)
		watcher->next->place = &watcher->next;
	file->watchers = watcher;
	unlock_readiness();
}

void watcher_remove(struct watcher *watcher)
{
	lock_readiness();
	*watcher->place = watcher->next;
	if (watcher->next)
		watcher->next->place = watcher->place;
	unlock_readiness();
}

/* Cases for chan_select() */

/* The lock is held. NULL without memory. */
static struct gates *take_gates(void)
{
	struct gates *gates = spares;

	if (gates) {
		spares = gates->next_spare;
		return gates;
	}

	struct chan *pair = heap_alloc(2 * sizeof(*pair) + sizeof(*gates), NEED_ORDINARY);

	if (!pair)
		return NULL;
	gate_init(&pair[0]);
	gate_init(&pair[1]);
	gates = (struct gates *)&pair[2];
	*gates = (struct gates){.readable = &pair[0], .writable = &pair[1]};
	return gates;
}

/* With a bad descriptor or no memory the case is always ready, and the call that follows decides.
 */
static struct select_case case_for(int fd, bool writing)
{
	static struct chan always_ready = {.tail = HARTGO_CHAN_CLOSED};
	struct chan *gate = &always_ready;
	struct file *file = file_get(fd);

	if (file) {
		file_readiness(file);
		lock_readiness();
		if (!file->gates && !(file->ready & POLLNVAL) && (file->gates = take_gates()))
			announce(file, file->ready);
		if (file->gates)
			gate = writing ? file->gates->writable : file->gates->readable;
		unlock_readiness();
		file_put(file);
	}
	return case_recv(gate, NULL, NULL);
}

struct select_case case_readable(int fd)
{
	return case_for(fd, false);
}

struct select_case case_writable(int fd)
{
	return case_for(fd, true);
}
