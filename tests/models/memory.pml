/*
 * Weakly ordered memory, for the models beside this file.
 *
 * A hart's store waits in its buffer, where only that hart sees it. Stores to different words leave
 * the buffer in any order. A load that need not wait for the one before it is an either_order().
 *
 * The model defines HARTS and WORDS, and starts its harts first, so that _pid is a hart's number.
 * Compiled with -DWITHOUT=NAME, it leaves out the step that is marked HAS(NAME).
 */
#ifndef WITHOUT
#define WITHOUT 0
#endif
#define HAS(step) (WITHOUT != step)

byte memory[WORDS];

typedef store_buffer {
	byte waiting; /* a bit for each word */
	byte value[WORDS]
};
store_buffer buffers[HARTS];

#define is_buffered(hart, word) (buffers[hart].waiting & 1 << (word))
#define load(word) (is_buffered(_pid, word) -> buffers[_pid].value[word] : memory[word])
#define is_drained (buffers[_pid].waiting == 0)

inline store(word, stored) {
	atomic {
		buffers[_pid].value[word] = stored;
		buffers[_pid].waiting = buffers[_pid].waiting | 1 << (word)
	}
}

/* A release is a fence and then a store. A statement that is false waits until it is true. */
inline fence_if(is_kept) {
	!(is_kept) || is_drained
}

/* The atomic instructions act on memory itself, after the hart's own store to that word. */
inline swap(word, stored, old) {
	atomic { !is_buffered(_pid, word) -> old = memory[word]; memory[word] = stored }
}

inline cas(word, expected, stored, swapped) {
	atomic {
		!is_buffered(_pid, word) -> swapped = memory[word] == expected;
		memory[word] = (swapped -> stored : memory[word])
	}
}

#define either_order(is_ordered, first, second)                                                    \
	if                                                                                         \
	:: true -> first; second                                                                   \
	:: !(is_ordered) -> second; first                                                          \
	fi

#define leaves(word)                                                                               \
	d_step {                                                                                   \
		word < WORDS && is_buffered(hart, word) ->                                         \
		memory[word % WORDS] = buffers[hart].value[word % WORDS];                          \
		buffers[hart].value[word % WORDS] = 0;                                             \
		buffers[hart].waiting = buffers[hart].waiting & ~(1 << word)                       \
	}

/* Follows the model's harts. It lets any buffered store reach memory, at any time. */
#define DRAIN_BUFFERS                                                                              \
	active [HARTS] proctype drain() {                                                          \
		byte hart = _pid - HARTS;                                                          \
	end:	do                                                                                 \
		:: leaves(0) :: leaves(1) :: leaves(2) :: leaves(3)                                \
		:: leaves(4) :: leaves(5) :: leaves(6) :: leaves(7)                                \
		od                                                                                 \
	}
