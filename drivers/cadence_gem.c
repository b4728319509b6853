/*
 * Cadence's Gigabit Ethernet MAC, as in SiFive's FU540. Each way has a ring of descriptors, with
 * one frame in each. A bit in a descriptor says whether it is ours or the device's.
 */
#include "drivers/devicetree.h"
#include "drivers/irq.h"
#include "drivers/netdev.h"
#include "drivers/phy.h"
#include "kernel/pages.h"

#include <string.h>

/* Offsets, in registers of 32 bits. */
enum {
	CONTROL = 0x00 / 4,
	CONFIG = 0x04 / 4,
	STATUS = 0x08 / 4,
	DMA_CONFIG = 0x10 / 4,
	RECEIVE_RING = 0x18 / 4,
	SEND_RING = 0x1c / 4,
	INTERRUPT_STATUS = 0x24 / 4,
	INTERRUPT_ENABLE = 0x28 / 4,
	INTERRUPT_DISABLE = 0x2c / 4,
	PHY_COMMAND = 0x34 / 4,
	MAC_ADDRESS = 0x88 / 4,
	DESIGN = 0x280 / 4,
	SEND_RING_HIGH = 0x4c8 / 4,
	RECEIVE_RING_HIGH = 0x4d4 / 4
};

#define CONTROL_PHY_ON BIT(4)
#define CONTROL_RUNNING (BIT(2) | BIT(3) | CONTROL_PHY_ON)
#define CONTROL_SEND BIT(9)
#define CONFIG_100_MBIT BIT(0)
#define CONFIG_FULL_DUPLEX BIT(1)
#define CONFIG_GIGABIT BIT(10)
#define CONFIG_FRAME_OFFSET (NETDEV_FRAME_OFFSET << 14)
#define CONFIG_DROP_CRC BIT(17)
#define CONFIG_SLOW_PHY_CLOCK (5 << 18)
#define CONFIG_BUS_WIDTH(design) (((design) >> 26 & 3) << 21) /* all that it was built with */
#define STATUS_PHY_IDLE BIT(2)
#define DMA_LONG_BURSTS_AND_FULL_FIFOS 0x710
#define DMA_BUFFER_SIZE(bytes) ((bytes) / 64 << 16)
#define DMA_64_BIT BIT(30)
#define INTERRUPT_RECEIVED BIT(1)
#define INTERRUPT_SENT BIT(7)
#define PHY_READ(phy, index) (0x60020000 | (phy) << 23 | (index) << 18)
#define PHY_PATIENCE (100 * MILLISECOND)

#define RECEIVE_IS_OURS BIT(0) /* these two are in the address */
#define RECEIVE_WRAPS BIT(1)
#define RECEIVE_LENGTH 0x1fff
#define RECEIVE_WHOLE_FRAME (BIT(14) | BIT(15))
#define SEND_WHOLE_FRAME BIT(15)
#define SEND_WRAPS BIT(30)
#define SEND_IS_OURS BIT(31)

#define RING_SIZE 128
#define BUFFER_SIZE 1536

struct descriptor {
	uint32_t address, flags, address_high, unused;
};

static volatile struct {
	struct descriptor receiving[RING_SIZE], sending[RING_SIZE];
} * rings;

_Static_assert(sizeof(*rings) <= PAGE_SIZE, "the rings must fit in a page");

static struct {
	uint8_t received[BUFFER_SIZE], to_send[BUFFER_SIZE];
} * buffers[RING_SIZE];

static volatile uint32_t *registers;
static unsigned next_received, next_to_send;
static bool is_lent; /* receive() has returned the frame at next_received */

static void offer_for_receiving(unsigned index)
{
	device_fence();
	rings->receiving[index].address =
		(uintptr_t)buffers[index]->received | (index == RING_SIZE - 1 ? RECEIVE_WRAPS : 0);
}

static bool has_frame(void)
{
	return rings->receiving[next_received].address & RECEIVE_IS_OURS;
}

/* Has the device look at both rings again, in case it stopped at a descriptor of ours. */
static void notify(void)
{
	device_fence();
	registers[CONTROL] = CONTROL_RUNNING | CONTROL_SEND;
}

static const void *receive(size_t *length)
{
	if (is_lent) {
		offer_for_receiving(next_received);
		next_received = (next_received + 1) % RING_SIZE;
		if (!has_frame())
			notify();
	}
	if (!(is_lent = has_frame()))
		return NULL;
	device_fence();

	uint32_t flags = rings->receiving[next_received].flags;
	bool is_whole = (flags & RECEIVE_WHOLE_FRAME) == RECEIVE_WHOLE_FRAME;

	*length = is_whole && (flags & RECEIVE_LENGTH) <= NETDEV_MAX_FRAME ? flags & RECEIVE_LENGTH
									   : 0;
	return buffers[next_received]->received + NETDEV_FRAME_OFFSET;
}

/* Either what happens from now on interrupts, or the caller's next look at a ring sees it. */
static void interrupt_on(uint32_t cause)
{
	registers[INTERRUPT_ENABLE] = cause;
	device_fence();
}

static bool await_frame(void)
{
	interrupt_on(INTERRUPT_RECEIVED);
	return !has_frame();
}

static bool has_room(void)
{
	return rings->sending[next_to_send].flags & SEND_IS_OURS;
}

static void *send_buffer(void)
{
	if (!has_room()) {
		interrupt_on(INTERRUPT_SENT);
		notify();
		if (!has_room())
			return NULL;
	}
	device_fence();
	return buffers[next_to_send]->to_send + NETDEV_FRAME_OFFSET;
}

static void set_send_flags(unsigned index, uint32_t flags)
{
	device_fence();
	rings->sending[index].flags = flags | (index == RING_SIZE - 1 ? SEND_WRAPS : 0);
}

static void send(size_t length)
{
	set_send_flags(next_to_send, SEND_WHOLE_FRAME | length);
	next_to_send = (next_to_send + 1) % RING_SIZE;
	notify();
}

/* Each cause is on only until it has come once. */
static void interrupt(void *netdev)
{
	struct netdev *device = netdev;
	uint32_t causes = registers[INTERRUPT_STATUS];

	registers[INTERRUPT_DISABLE] = causes;
	registers[INTERRUPT_STATUS] = causes; /* a read clears it, or in some chips a write */
	device_fence();
	if (causes & INTERRUPT_RECEIVED)
		poll_signal_in_interrupt(&device->has_frames);
	if (causes & INTERRUPT_SENT)
		poll_signal_in_interrupt(&device->has_room);
}

static uint16_t read_phy(unsigned phy, unsigned index)
{
	int64_t deadline = time_now() + PHY_PATIENCE;

	registers[PHY_COMMAND] = PHY_READ(phy, index);
	while (!(registers[STATUS] & STATUS_PHY_IDLE) && time_now() < deadline)
		;
	return registers[PHY_COMMAND];
}

/* The FU540 has one more register, which takes the clock for sending from the PHY below 1 Gbit. */
static void follow_link(int node, volatile uint32_t *clock_is_from_phy)
{
	uint32_t config = CONFIG_FRAME_OFFSET | CONFIG_DROP_CRC | CONFIG_SLOW_PHY_CLOCK |
			  CONFIG_BUS_WIDTH(registers[DESIGN]);

	registers[CONFIG] = config;
	registers[CONTROL] = CONTROL_PHY_ON;

	struct phy_link link = phy_await_link(node, read_phy);

	*clock_is_from_phy = link.megabits < 1000;
	registers[CONFIG] = config | (link.is_full_duplex ? CONFIG_FULL_DUPLEX : 0) |
			    (link.megabits == 1000 ? CONFIG_GIGABIT : 0) |
			    (link.megabits == 100 ? CONFIG_100_MBIT : 0);
}

/* The boot loader works it out from the chip's serial number. The other is for local use. */
static void set_mac_address(uint8_t *mac, int node)
{
	static const uint8_t unset[NETDEV_MAC_SIZE], fallback[] = {0x02, 'h', 'a', 'r', 't', 0};
	uint32_t words[2] = {0};
	int size;
	const void *given = fdt_getprop(device_tree, node, "local-mac-address", &size);
	bool is_given = size == NETDEV_MAC_SIZE && memcmp(given, unset, size) != 0;

	memcpy(mac, is_given ? given : fallback, NETDEV_MAC_SIZE);
	memcpy(words, mac, NETDEV_MAC_SIZE);
	registers[MAC_ADDRESS] = words[0];
	registers[MAC_ADDRESS + 1] = words[1];
}

static void free_memory(void)
{
	for (unsigned i = 0; i < RING_SIZE && buffers[i]; i++) {
		page_free(buffers[i]);
		buffers[i] = NULL;
	}
	if (rings)
		page_free((void *)rings);
}

static int make_rings(void)
{
	if (!(rings = page_alloc(NEED_ORDINARY)))
		return -ENOMEM;
	memset((void *)rings, 0, sizeof(*rings));
	for (unsigned i = 0; i < RING_SIZE; i++) {
		if (!(buffers[i] = page_alloc(NEED_ORDINARY)))
			return -ENOMEM;
		rings->receiving[i].address_high = rings->sending[i].address_high =
			(uintptr_t)buffers[i] >> 32;
		rings->sending[i].address = (uintptr_t)buffers[i]->to_send + NETDEV_FRAME_OFFSET;
		set_send_flags(i, SEND_IS_OURS);
		offer_for_receiving(i);
	}
	registers[DMA_CONFIG] =
		DMA_LONG_BURSTS_AND_FULL_FIFOS | DMA_BUFFER_SIZE(BUFFER_SIZE) | DMA_64_BIT;
	registers[RECEIVE_RING_HIGH] = registers[SEND_RING_HIGH] = (uintptr_t)rings >> 32;
	registers[RECEIVE_RING] = (uintptr_t)rings->receiving;
	registers[SEND_RING] = (uintptr_t)rings->sending;
	return 0;
}

static int start(struct netdev *device, int node)
{
	volatile uint32_t *clock_choice = dt_map_range(node, 1);

	if (!clock_choice || !(registers = dt_map(node)))
		return -ENOMEM;
	registers[CONTROL] = 0;
	registers[INTERRUPT_DISABLE] = UINT32_MAX;

	int error = make_rings() ?: irq_attach(node, interrupt, device) ? 0 : -ENODEV;

	if (error) {
		free_memory();
		return error;
	}
	set_mac_address(device->mac, node);
	follow_link(node, clock_choice);
	notify();
	return 0;
}

const struct netdev_driver cadence_gem_driver = {
	"sifive,fu540-c000-gem", start, receive, await_frame, send_buffer, send,
};
