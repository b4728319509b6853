#include "sched/trace_buffer.h"

#include <string.h>

#define CLOSED BIT(63)
#define CLOSING_PATIENCE SECOND

struct trace_page {
	link_t link;	  /* among its M's pages */
	link_t full_link; /* among those that may be used again */
	uint32_t count, read;
	struct trace_record records[];
};

#define PAGE_RECORDS ((PAGE_SIZE - sizeof(struct trace_page)) / sizeof(struct trace_record))

/* A clock cannot order what two harts do within one tick of it, so the records are numbered. */
static uint64_t next_number CACHE_ALIGNED;

static struct {
	spinlock_t lock; /* for all of this, and each M's list of pages */
	size_t pages, most_pages;
	uint64_t first_half_end; /* a page that begins below this number is kept */
	link_t full;
	uint64_t gap_start,
		gap_end; /* numbers among which some are lost, so that all count as lost */
} store CACHE_ALIGNED = {
	.first_half_end = UINT64_MAX, .full = LIST_EMPTY(store.full), .gap_start = UINT64_MAX};

void trace_buffer_start(size_t size)
{
	size_t bytes = hart_count * sizeof(struct m_trace);
	struct m_trace *all = heap_alloc_aligned(bytes, _Alignof(struct m_trace), NEED_ORDINARY);

	if (!all)
		fatal("too little memory for a trace");
	memset(all, 0, bytes);
	/* Each M may hold a page that it is still filling, in each half. */
	store.most_pages = MAX(size / PAGE_SIZE, (size_t)4 * (hart_count + 1));
	for (int id = 0; id < hart_count; id++) {
		list_init(&all[id].pages);
		word_store_release(&m_by_id(id)->trace, &all[id]);
	}
}

static void lose(uint64_t first, uint64_t last)
{
	store.gap_start = MIN(store.gap_start, first);
	store.gap_end = MAX(store.gap_end, last + 1);
}

static struct trace_page *reuse_oldest_page(void)
{
	if (list_is_empty(&store.full))
		return NULL;

	struct trace_page *page = container_of(store.full.next, struct trace_page, full_link);

	list_remove(&page->full_link);
	list_remove(&page->link);
	lose(page->records[0].number, page->records[page->count - 1].number);
	return page;
}

/* For the record with this number. NULL if the program has left no memory. */
static NOINLINE struct trace_page *add_page(struct m_trace *trace, uint64_t number)
{
	spin_lock(&store.lock);

	struct trace_page *page = store.pages < store.most_pages ? page_alloc(NEED_ORDINARY) : NULL;

	if (page && ++store.pages == store.most_pages / 2)
		store.first_half_end = number;
	if (page || (page = reuse_oldest_page())) {
		page->count = page->read = 0;
		list_append(&trace->pages, &page->link);
	} else {
		lose(number, number);
	}
	spin_unlock(&store.lock);
	return trace->page = page;
}

static NOINLINE void leave_full_page(struct m_trace *trace)
{
	spin_lock(&store.lock);
	if (trace->page->records[0].number >= store.first_half_end)
		list_append(&store.full, &trace->page->full_link);
	spin_unlock(&store.lock);
	trace->page = NULL;
}

void trace_buffer_begin_batch(size_t count)
{
	struct m_trace *trace = this_m()->trace;

	trace->batch_next = word_add(&next_number, count);
	trace->batch_end = trace->batch_next + count;
}

void trace_buffer_add(struct trace_record *record)
{
	struct m_trace *trace = this_m()->trace;
	uint64_t number = trace->batch_next < trace->batch_end ? trace->batch_next++
							       : word_add(&next_number, 1);

	if (number & CLOSED)
		return;
	record->number = number;
	record->time = time_now();

	struct trace_page *page = trace->page ?: add_page(trace, number);

	if (page) {
		page->records[page->count++] = *record;
		if (page->count == PAGE_RECORDS)
			leave_full_page(trace);
	}
	word_store_release(&trace->finished, trace->finished + 1);
}

static uint64_t finished_count(void)
{
	uint64_t count = 0;

	for (int id = 0; id < hart_count; id++)
		count += word_load_acquire(&m_by_id(id)->trace->finished);
	return count;
}

uint64_t trace_buffer_close(void)
{
	uint64_t count = word_or(&next_number, CLOSED);
	int64_t deadline = time_now() + CLOSING_PATIENCE;

	/* Another hart may be in the middle of a record, and one that has crashed stays there. */
	for (unsigned rounds = 0; finished_count() < count && time_now() < deadline;)
		hart_pause(&rounds);
	return count;
}

/* The page with the M's next record; NULL if it has no more. */
static struct trace_page *page_to_read(struct m_trace *trace)
{
	while (!list_is_empty(&trace->pages)) {
		struct trace_page *page = container_of(trace->pages.next, struct trace_page, link);

		if (page->read < page->count)
			return page;
		list_remove(&page->link);
	}
	return NULL;
}

static const struct trace_record *take_earliest(int *m_id)
{
	struct trace_page *best = NULL;

	for (int id = 0; id < hart_count; id++) {
		struct trace_page *page = page_to_read(m_by_id(id)->trace);

		if (page && (!best ||
			     page->records[page->read].number < best->records[best->read].number)) {
			best = page;
			*m_id = id;
		}
	}
	return best ? &best->records[best->read++] : NULL;
}

const struct trace_record *trace_buffer_next(int *m_id)
{
	const struct trace_record *record;

	do
		record = take_earliest(m_id);
	while (record && record->number >= store.gap_start && record->number < store.gap_end);
	return record;
}
