/* The command top: a G's share of a CPU is how much its run time grew, over the time that passed.
 */
#include "shell.h"

#include <stdlib.h>
#include <string.h>

#define ROWS 16
#define NAME_WIDTH 26 /* so that no row wraps, which would upset the redrawing */
#define FIRST_PERIOD (500 * MILLISECOND)
#define PERIOD SECOND
#define MAX_FRAMES 1000000
#define KEY_PAUSE (100 * MILLISECOND)

/* The Gs' run times at one look, in a hash table by id. */
struct sample {
	int64_t time;
	size_t size, used;
	struct slot {
		uint64_t id;
		int64_t run_time, seen_at; /* a look at very many Gs takes a while */
	} slots[];
};

struct frame {
	struct sample *before, *now;
	size_t in_state[G_STATE_WAITING + 1];
	double total_share;
	int64_t time; /* to within a few Gs */
	int row_count;
	struct row {
		double share; /* in percent, since the last look */
		struct g_info g;
	} rows[ROWS + 1];
};

/* The slot that has `id`, or the free one where it belongs. */
static struct slot *slot_for(struct sample *sample, uint64_t id)
{
	size_t place = (id * 0x9e3779b97f4a7c15 >> 32) % sample->size;

	while (sample->slots[place].id && sample->slots[place].id != id)
		place = (place + 1) % sample->size;
	return &sample->slots[place];
}

static double share_since(struct sample *sample, const struct g_info *g, int64_t now)
{
	const struct slot *slot = slot_for(sample, g->id);
	int64_t run_time = g->stats.run_time - slot->run_time;

	if (run_time <= 0) /* a look just as it switched may have counted a little too much */
		return 0;
	return 100.0 * (double)run_time / (double)(now - (slot->id ? slot->seen_at : sample->time));
}

static bool goes_before(const struct g_info *g, double share, const struct row *row)
{
	return share != row->share ? share > row->share : g->id < row->g.id;
}

static void note(const struct g_info *g, void *arg)
{
	struct frame *frame = arg;
	int place = frame->row_count;

	if (g->state != G_STATE_WAITING || frame->now->used % 64 == 0)
		frame->time = time_now();
	if (frame->now->used < frame->now->size - 1) { /* the last free slot ends each search */
		*slot_for(frame->now, g->id) = (struct slot){g->id, g->stats.run_time, frame->time};
		frame->now->used++;
	}
	if (!frame->before)
		return;

	double share = share_since(frame->before, g, frame->time);

	frame->in_state[g->state]++;
	frame->total_share += share;
	for (; place && goes_before(g, share, &frame->rows[place - 1]); place--)
		frame->rows[place] = frame->rows[place - 1];
	if (place < ROWS)
		frame->rows[place] = (struct row){share, *g};
	frame->row_count += frame->row_count < ROWS;
}

static bool take_sample(struct frame *frame)
{
	size_t size = g_count() * 3 / 2 + 64;

	free(frame->before);
	*frame = (struct frame){.before = frame->now};
	frame->now = calloc(1, sizeof(struct sample) + size * sizeof(struct slot));
	if (!frame->now) {
		printf("top needs %zu KiB more memory; stop a workload\n",
		       size * sizeof(struct slot) >> 10);
		return false;
	}
	frame->now->size = size;
	frame->now->time = time_now();
	return visit_gs(note, frame);
}

/* Returns the number of lines. */
static int print_frame(const struct frame *frame, const char *hint)
{
	print_settings();
	printf("%zu running, %zu runnable, %zu waiting; CPU %.0f%% of %d%%%s\n",
	       frame->in_state[G_STATE_RUNNING] + frame->in_state[G_STATE_BLOCKING],
	       frame->in_state[G_STATE_RUNNABLE], frame->in_state[G_STATE_WAITING],
	       frame->total_share, 100 * num_cpu(), hint);
	printf("G         CPU%%  NICE   SWITCHES  STATE               NAME\n");
	for (const struct row *row = frame->rows; row < frame->rows + frame->row_count; row++)
		printf("G%-7lu %5.1f  %4d %10lu  %-19s %.*s\n", row->g.id, row->share, row->g.nice,
		       row->g.stats.switches, row->g.state_words, NAME_WIDTH, label_of(&row->g));
	return 3 + frame->row_count;
}

/* A key that was meant only to end top is dropped. The start of the next command is kept. */
static void drop_ending_key(void)
{
	int key = key_peek(NO_WAIT);

	if (key != 'q' && key != 'Q' && key != ' ' && key != '\n')
		return;
	key_take();

	int next = key_peek(time_now() + KEY_PAUSE);

	if ((key == 'q' || key == 'Q') && (next == 'u' || next == 'U'))
		key_put_back(key);
}

void show_top(char **words)
{
	static struct frame frame;
	long frames = 0; /* for "until a key is pressed" */

	if (words[0] && !read_count(words[0], MAX_FRAMES, &frames))
		return;
	if (!inspect_sched().accounting) {
		printf("top needs the Gs' run times, which accounting=0 has turned off\n");
		return;
	}
	frame = (struct frame){0};

	bool goes_on = take_sample(&frame);

	g_sleep(FIRST_PERIOD);
	for (int shown = 0, lines = 0; goes_on && take_sample(&frame);) {
		if (lines && !frames) /* up, and clear to the bottom */
			printf("\033[%dA\033[J", lines);
		lines = print_frame(&frame, frames ? "" : "; q ends top");
		if (!frames)
			goes_on = key_peek(time_now() + PERIOD) == KEY_NONE;
		else if ((goes_on = ++shown < frames))
			g_sleep(PERIOD);
	}
	if (!frames)
		drop_ending_key();
	free(frame.before);
	free(frame.now);
}
