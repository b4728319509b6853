/*
 * Senders and receivers share a few channels, by plain calls and by select. A value tells who sent
 * it and its number, as far as its size allows. The last sender to finish closes the channels.
 */
#include "torture.h"

#define MAX_CHANNELS 4
#define SENDER_BITS 3
#define MAX_SENDERS (1 << SENDER_BITS)
#define MAX_VALUE 300
#define UNTOUCHED 0xa5

struct scene {
	struct chan *channels[MAX_CHANNELS];
	int channel_count, senders, quota;
	size_t value_size;
	bool has_one_receiver;
	int select_rarity;
	unsigned listens_to[MAX_ACTORS]; /* a bit for each channel */
	atomic_int senders_left;
	atomic_ulong balance; /* of the values sent, less those received */
};

/* An actor's own. */
struct party {
	struct scene *scene;
	int index;
	unsigned listens_to;
	uint64_t balance;
	uint32_t sent[MAX_CHANNELS], expected[MAX_CHANNELS][MAX_SENDERS];
	uint8_t *in; /* into the space below, and not always aligned */
	_Alignas(8) uint8_t space[MAX_VALUE + 16];
	uint32_t out[MAX_CHANNELS][MAX_VALUE / 4];
};

/* Values */

static void make_value(uint32_t *words, size_t size, uint32_t label)
{
	for (size_t i = 0; 4 * i < size; i++)
		words[i] = label * (2 * i + 1);
}

static uint32_t label_mask(size_t size)
{
	return size < 4 ? (1u << 8 * size) - 1 : UINT32_MAX;
}

static uint32_t next_label(const struct party *me, int channel)
{
	return me->sent[channel] << SENDER_BITS | me->index;
}

static void *next_value(struct party *me, int channel)
{
	make_value(me->out[channel], me->scene->value_size, next_label(me, channel));
	return me->out[channel];
}

static void note_sent(struct party *me, int channel)
{
	uint32_t label = next_label(me, channel) & label_mask(me->scene->value_size);

	me->balance += scramble((uint64_t)label * MAX_CHANNELS + channel);
	me->sent[channel]++;
}

static void check_order(struct party *me, int channel, uint32_t label)
{
	uint32_t *expected = &me->expected[channel][label % MAX_SENDERS];
	uint32_t mask = label_mask(me->scene->value_size) >> SENDER_BITS;
	uint32_t number = label >> SENDER_BITS;

	if (me->scene->has_one_receiver)
		CHECK(number == (*expected & mask), "each value arrives once, and in order");
	else if (me->scene->value_size >= 3)
		CHECK(number >= *expected, "each value arrives once, and in order");
	*expected = number + 1;
}

static void note_received(struct party *me, int channel, bool ok)
{
	size_t size = me->scene->value_size;
	const uint8_t *in = me->in;
	uint32_t label =
		(in[0] | in[1] << 8 | in[2] << 16 | (uint32_t)in[3] << 24) & label_mask(size);
	uint32_t whole[MAX_VALUE / 4];

	make_value(whole, size, label);
	CHECK(!memcmp(in, whole, size) && in[size] == UNTOUCHED, "a value arrives whole");
	if (ok) {
		check_order(me, channel, label);
		me->balance -= scramble((uint64_t)label * MAX_CHANNELS + channel);
	} else {
		CHECK(!label && !me->scene->senders_left, "only a closed channel gives no value");
		me->listens_to &= ~(1u << channel);
	}
}

/* Calls. They are inline only for a variable whose size the compiler knows. */

#define FOR_INLINE_SIZES(each) each(1) each(4) each(8) each(12) each(24) each(64)

#define SEND_SIZED(size)                                                                           \
	case size: {                                                                               \
		_Alignas(8) uint8_t sized[size];                                                   \
		memcpy(sized, value, size);                                                        \
		return chan_send(c, sized);                                                        \
	}

#define RECEIVE_SIZED(size)                                                                        \
	case size: {                                                                               \
		_Alignas(8) uint8_t sized[size];                                                   \
		bool ok = chan_recv(c, sized);                                                     \
		memcpy(value, sized, size);                                                        \
		return ok;                                                                         \
	}

static void send_value(struct chan *c, const void *value, size_t size)
{
	switch (size) {
		FOR_INLINE_SIZES(SEND_SIZED)
	}
	chan_send(c, value);
}

static bool receive_value(struct chan *c, void *value, size_t size)
{
	switch (size) {
		FOR_INLINE_SIZES(RECEIVE_SIZED)
	}
	return chan_recv(c, value);
}

/* Returns whether it sent. Case 2n receives from channel n, and case 2n + 1 sends to it. */
static bool select_once(struct party *me, unsigned sends_to)
{
	const struct scene *scene = me->scene;
	struct select_case cases[2 * MAX_CHANNELS], *next = cases;
	int64_t deadline = some_deadline();
	bool ok = false;

	for (int i = 0; i < scene->channel_count; i++) {
		*next++ =
			case_recv(me->listens_to >> i & 1 ? scene->channels[i] : NULL, me->in, &ok);
		*next++ = sends_to >> i & 1 ? case_send(scene->channels[i], next_value(me, i))
					    : case_send(NULL, NULL);
	}

	int chosen = OP(chan_select(cases, next - cases, deadline));

	if (!in_time(chosen >= 0, deadline))
		return false;
	CHECK(cases[chosen].chan, "a NULL channel is never ready");
	cases[chosen].sends ? note_sent(me, chosen / 2) : note_received(me, chosen / 2, ok);
	return cases[chosen].sends;
}

/* Actors */

static unsigned some_channels(const struct scene *scene)
{
	return between(1, (1 << scene->channel_count) - 1);
}

static void send_quota(struct party *me)
{
	struct scene *scene = me->scene;

	for (int left = scene->quota; left; step()) {
		if (one_in(scene->select_rarity)) {
			left -= select_once(me, some_channels(scene));
			continue;
		}

		int channel = below(scene->channel_count);

		OP(send_value(scene->channels[channel], next_value(me, channel),
			      scene->value_size));
		note_sent(me, channel);
		left--;
	}
	if (--scene->senders_left == 0)
		for (int i = 0; i < scene->channel_count; i++)
			OP(chan_close(scene->channels[i]));
}

static void receive_until_closed(struct party *me)
{
	const struct scene *scene = me->scene;

	for (; me->listens_to; step()) {
		int channel = 0;

		while (!(me->listens_to >> channel & 1))
			channel++;

		struct chan *c = scene->channels[channel];

		if (me->listens_to != 1u << channel || one_in(scene->select_rarity))
			select_once(me, 0);
		else
			note_received(me, channel, OP(receive_value(c, me->in, scene->value_size)));
	}
}

static void take_part(void *arg, int index)
{
	struct scene *scene = arg;
	struct party me = {.scene = scene, .index = index, .listens_to = scene->listens_to[index]};

	me.in = me.space + ONE_OF(0, 0, 0, 4, 1);
	me.in[scene->value_size] = UNTOUCHED;
	index < scene->senders ? send_quota(&me) : receive_until_closed(&me);
	scene->balance += me.balance;
}

/* Every channel gets a receiver that does nothing else. Some senders receive too. */
static void cast_receivers(struct scene *scene, int receivers)
{
	unsigned unheard = (1u << scene->channel_count) - 1;
	bool senders_listen = one_in(3);

	for (int i = 0; senders_listen && i < scene->senders; i++)
		scene->listens_to[i] = some_channels(scene);
	for (int i = scene->senders; i < scene->senders + receivers; i++) {
		scene->listens_to[i] =
			one_in(2) ? some_channels(scene) : 1u << i % scene->channel_count;
		unheard &= ~scene->listens_to[i];
	}
	scene->listens_to[scene->senders] |= unheard;
	scene->has_one_receiver = receivers == 1 && !senders_listen;
}

void play_channels(int size)
{
	struct scene scene = {0};
	int receivers = ONE_OF(1, 1, 2, 3, MAX_ACTORS - MAX_SENDERS);

	scene.senders_left = scene.senders = ONE_OF(1, 1, 2, 3, MAX_SENDERS);
	scene.quota = size / 2 / scene.senders;
	scene.channel_count = ONE_OF(1, 1, 2, MAX_CHANNELS);
	scene.value_size = ONE_OF(0, 1, 3, 4, 4, 8, 8, 8, 12, 16, 24, 64, 65, MAX_VALUE);
	scene.select_rarity = ONE_OF(1, 3, 30, 1000000);
	cast_receivers(&scene, receivers);
	for (int i = 0; i < scene.channel_count; i++) {
		size_t capacity = ONE_OF(0, 0, 1, 2, 3, 7, 16, 100, 1000);

		UNTIL_MEMORY_ALLOWS(scene.channels[i] = chan_make(scene.value_size, capacity));
	}
	run_actors(scene.senders + receivers, take_part, &scene);
	CHECK(scene.balance == 0, "the values received are the values sent");
	for (int i = 0; i < scene.channel_count; i++) {
		CHECK(!chan_length(scene.channels[i]), "a closed channel gives its values first");
		OP(chan_free(scene.channels[i]));
	}
}
