/* Requests to the Raspberry Pi's firmware, which runs on its graphics processor. */
#include "drivers/aarch64/bcm2835.h"
#include "drivers/devicetree.h"
#include "kernel/clock.h"

/* Offsets, in registers of 32 bits. */
#define INBOX 0
#define INBOX_STATUS 6
#define OUTBOX 8
#define OUTBOX_STATUS 14
#define STATUS_EMPTY BIT(30)
#define STATUS_FULL BIT(31)

#define PROPERTY_CHANNEL 8
#define GET_MAX_CLOCK_RATE 0x00030004
#define SET_CLOCK_RATE 0x00038002
#define CLOCK_OF_HARTS 3
#define SUCCEEDED 0x80000000

/* The firmware reaches the first GiB of RAM, at this address, and not through the harts' caches. */
#define FIRMWARE_RAM 0xc0000000
#define FIRMWARE_REACH BIT(30)
#define PATIENCE SECOND

/* It fills its cache line, so that no neighbour's write-back can undo the answer. */
static struct message {
	uint32_t size, status;
	uint32_t tag, value_size, answer_size;
	uint32_t clock, rate, skip_voltage;
	uint32_t end;
} CACHE_ALIGNED message;

static bool wait_while(const volatile uint32_t *status, uint32_t bit)
{
	int64_t deadline = time_now() + PATIENCE;

	while (*status & bit)
		if (time_now() > deadline)
			return false;
	return true;
}

/* Returns the rate in the answer, or 0 if there is none. */
static uint32_t ask_about_clock(volatile uint32_t *mailbox, uint32_t tag, uint32_t rate)
{
	uint32_t letter = FIRMWARE_RAM | (uintptr_t)&message | PROPERTY_CHANNEL;

	message = (struct message){.size = sizeof(message),
				   .tag = tag,
				   .value_size = 3 * sizeof(uint32_t),
				   .clock = CLOCK_OF_HARTS,
				   .rate = rate};
	cache_flush(&message, sizeof(message));
	if (!wait_while(&mailbox[OUTBOX_STATUS], STATUS_FULL))
		return 0;
	mailbox[OUTBOX] = letter;
	do {
		if (!wait_while(&mailbox[INBOX_STATUS], STATUS_EMPTY))
			return 0;
	} while (mailbox[INBOX] != letter);
	device_fence();
	cache_flush(&message, sizeof(message));
	return message.status == SUCCEEDED ? message.rate : 0;
}

/* Without an answer the harts stay slow, which harms nothing else. */
void bcm2835_raise_clock(void)
{
	volatile uint32_t *mailbox = dt_map(dt_find(-1, "brcm,bcm2835-mbox"));

	if (!mailbox || (uintptr_t)&message >= FIRMWARE_REACH)
		return;

	uint32_t highest = ask_about_clock(mailbox, GET_MAX_CLOCK_RATE, 0);

	if (highest)
		ask_about_clock(mailbox, SET_CLOCK_RATE, highest);
}
