/* The Cadence GEM's driver, on a mock device. */
#include "network_device.h"

#include "drivers/cadence_gem.c" /* NOLINT(bugprone-suspicious-include) */

const void *device_tree;
static unsigned receiving_at, sending_at;

volatile void *dt_map_range(int node, int index)
{
	static uint32_t clock_choice;

	(void)node, (void)index;
	return &clock_choice;
}

const void *fdt_getprop(const void *tree, int node, const char *name, int *size)
{
	(void)tree, (void)node, (void)name;
	*size = -FDT_ERR_NOTFOUND;
	return NULL;
}

struct phy_link phy_await_link(int node, uint16_t (*read)(unsigned phy, unsigned index))
{
	(void)node, (void)read;
	return (struct phy_link){1000, true};
}

static const struct netdev_driver *power_on(void)
{
	memset(buffers, 0, sizeof(buffers));
	is_lent = next_received = next_to_send = receiving_at = sending_at = 0;
	return &cadence_gem_driver;
}

static volatile struct descriptor *ring_at(unsigned low, unsigned high)
{
	return (void *)((uintptr_t)device_registers[high] << 32 | device_registers[low]);
}

static uint8_t *buffer_of(volatile struct descriptor *d, uint32_t flags_in_address)
{
	return (uint8_t *)((uintptr_t)d->address_high << 32 | (d->address & ~flags_in_address));
}

static bool device_receives(const uint8_t *frame, size_t length)
{
	volatile struct descriptor *d = ring_at(RECEIVE_RING, RECEIVE_RING_HIGH) + receiving_at;

	if (d->address & RECEIVE_IS_OURS)
		return false;
	memcpy(buffer_of(d, RECEIVE_WRAPS) + NETDEV_FRAME_OFFSET, frame, length);
	d->flags = RECEIVE_WHOLE_FRAME | length;
	d->address |= RECEIVE_IS_OURS;
	receiving_at = d->address & RECEIVE_WRAPS ? 0 : receiving_at + 1;
	return true;
}

static const uint8_t *device_sends(size_t *length)
{
	volatile struct descriptor *d = ring_at(SEND_RING, SEND_RING_HIGH) + sending_at;

	if (d->flags & SEND_IS_OURS)
		return NULL;
	CHECK(d->flags & SEND_WHOLE_FRAME);
	*length = d->flags & (SEND_WHOLE_FRAME - 1);
	d->flags |= SEND_IS_OURS;
	sending_at = d->flags & SEND_WRAPS ? 0 : sending_at + 1;
	return buffer_of(d, 0);
}

/* Hands over a descriptor of either ring, with anything in it. */
static void device_lies(void)
{
	bool is_receiving = next_number(1) % 2;
	unsigned index = (next_number(1) + (is_receiving ? receiving_at : sending_at)) % RING_SIZE;
	volatile struct descriptor *d = (is_receiving ? rings->receiving : rings->sending) + index;

	d->flags = next_number(4);
	d->address = next_number(4);
	d->address_high = next_number(1);
	device_registers[INTERRUPT_STATUS] = next_number(1);
}
