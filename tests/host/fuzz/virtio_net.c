/* The virtio network driver, on a mock device. */
#include "network_device.h"
#include "virtio_device.h"

#include "drivers/virtio_net.c" /* NOLINT(bugprone-suspicious-include) */

static const struct netdev_driver *power_on(void)
{
	lent = NULL;
	spare_count = 0;
	receiving.shared = sending.shared = NULL;

	virtio_power_on(VIRTIO_NETWORK, 0); /* without an address of its own, it is refused */
	CHECK(start(&netdev, 0) == -ENODEV && device_registers[STATUS] & STATUS_GIVEN_UP);
	virtio_power_on(VIRTIO_NETWORK, FEATURE_MAC);
	return &virtio_net_driver;
}

static bool device_receives(const uint8_t *frame, size_t length)
{
	int head = next_request(&receiving);

	CHECK(device_registers[STATUS] & STATUS_RUNNING);
	CHECK(device_registers[QUEUE_NOTIFY] != UINT32_MAX); /* it must be told of its buffers */
	if (head < 0)
		return false;
	CHECK(receiving.shared->descriptors[head].flags == DESCRIPTOR_DEVICE_WRITES);
	CHECK(receiving.shared->descriptors[head].length >= HEADER_SIZE + length);
	memcpy((char *)receiving.shared->descriptors[head].address + HEADER_SIZE, frame, length);
	finish_request(&receiving, head, HEADER_SIZE + length);
	return true;
}

static const uint8_t *device_sends(size_t *length)
{
	int head = next_request(&sending);

	if (head < 0)
		return NULL;

	const uint8_t *header = (const uint8_t *)sending.shared->descriptors[head].address;

	CHECK(!sending.shared->descriptors[head].flags);
	CHECK(!memcmp(header, (uint8_t[HEADER_SIZE]){0}, HEADER_SIZE));
	*length = sending.shared->descriptors[head].length - HEADER_SIZE;
	finish_request(&sending, head, 0);
	return header + HEADER_SIZE;
}

static void device_lies(void)
{
	CHECK(device_registers[INTERRUPT_ACKNOWLEDGE] <= (INTERRUPT_USED | INTERRUPT_CONFIG));
	lie_about(next_number(1) % 2 ? &receiving : &sending);
}
