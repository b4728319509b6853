#include "drivers/virtio.h"
#include "drivers/devicetree.h"
#include "kernel/hart.h"

/* Offsets, in registers of 32 bits. An address takes two, the low half first. */
enum {
	MAGIC = 0x00 / 4,
	VERSION = 0x04 / 4,
	KIND = 0x08 / 4,
	DEVICE_FEATURES = 0x10 / 4,
	DEVICE_FEATURES_HALF = 0x14 / 4,
	DRIVER_FEATURES = 0x20 / 4,
	DRIVER_FEATURES_HALF = 0x24 / 4,
	QUEUE_SELECT = 0x30 / 4,
	QUEUE_MAX_SIZE = 0x34 / 4,
	QUEUE_SIZE = 0x38 / 4,
	QUEUE_READY = 0x44 / 4,
	QUEUE_NOTIFY = 0x50 / 4,
	INTERRUPT_STATUS = 0x60 / 4,
	INTERRUPT_ACKNOWLEDGE = 0x64 / 4,
	STATUS = 0x70 / 4,
	QUEUE_DESCRIPTORS = 0x80 / 4,
	QUEUE_AVAILABLE = 0x90 / 4,
	QUEUE_USED = 0xa0 / 4,
	CONFIG_GENERATION = 0xfc / 4,
	CONFIG = 0x100 / 4
};

#define MAGIC_VALUE 0x74726976 /* "virt" */
#define MODERN_VERSION 2
#define FEATURE_MODERN BIT(32)

#define STATUS_SEEN 0x01
#define STATUS_HAS_DRIVER 0x02
#define STATUS_RUNNING 0x04
#define STATUS_FEATURES_AGREED 0x08
#define STATUS_NEEDS_RESET 0x40
#define STATUS_GIVEN_UP 0x80

#define INTERRUPT_USED BIT(0)
#define INTERRUPT_CONFIG BIT(1)

static bool agree_on_features(struct virtio *device, uint64_t needed, uint64_t welcome)
{
	volatile uint32_t *registers = device->registers;

	device->features = 0;
	for (unsigned half = 0; half < 2; half++) {
		registers[DEVICE_FEATURES_HALF] = half;
		device->features |=
			(uint64_t)registers[DEVICE_FEATURES] << (32 * half) & (needed | welcome);
		registers[DRIVER_FEATURES_HALF] = half;
		registers[DRIVER_FEATURES] = device->features >> (32 * half);
	}
	if (needed & ~device->features)
		return false;
	registers[STATUS] |= STATUS_FEATURES_AGREED;
	return registers[STATUS] & STATUS_FEATURES_AGREED;
}

int virtio_open(struct virtio *device, int node, enum virtio_kind kind, uint64_t needed,
		uint64_t welcome)
{
	volatile uint32_t *registers = device->registers = dt_map(node);

	if (!registers)
		return -ENOMEM;
	if (registers[MAGIC] != MAGIC_VALUE || registers[VERSION] != MODERN_VERSION ||
	    registers[KIND] != kind)
		return -ENODEV;
	virtio_reset(device);
	registers[STATUS] = STATUS_SEEN;
	registers[STATUS] |= STATUS_HAS_DRIVER;
	if (agree_on_features(device, needed | FEATURE_MODERN, welcome))
		return 0;
	registers[STATUS] |= STATUS_GIVEN_UP;
	return -ENODEV;
}

static void set_address(volatile uint32_t *halves, const volatile void *address)
{
	halves[0] = (uintptr_t)address;
	halves[1] = (uintptr_t)address >> 32;
}

int virtio_attach_queue(struct virtio *device, unsigned index, struct virtqueue *queue)
{
	volatile uint32_t *registers = device->registers;

	registers[QUEUE_SELECT] = index;
	if (registers[QUEUE_MAX_SIZE] < VIRTQUEUE_SIZE)
		return -ENODEV;
	if (!virtqueue_init(queue, &registers[QUEUE_NOTIFY], index))
		return -ENOMEM;
	registers[QUEUE_SIZE] = VIRTQUEUE_SIZE;
	set_address(&registers[QUEUE_DESCRIPTORS], queue->shared->descriptors);
	set_address(&registers[QUEUE_AVAILABLE], &queue->shared->available);
	set_address(&registers[QUEUE_USED], &queue->shared->used);
	device_fence();
	registers[QUEUE_READY] = 1;
	return 0;
}

void virtio_run(struct virtio *device)
{
	device_fence();
	device->registers[STATUS] |= STATUS_RUNNING;
}

void virtio_reset(struct virtio *device)
{
	device->registers[STATUS] = 0;
	while (device->registers[STATUS])
		;
	device_fence();
}

/* The configuration may change between two reads. Its generation then changes too. */
static bool config_has_changed(struct virtio *device, uint32_t *generation)
{
	uint32_t before = *generation;

	return (*generation = device->registers[CONFIG_GENERATION]) != before;
}

void virtio_read_config(struct virtio *device, size_t offset, uint8_t *bytes, size_t size)
{
	uint32_t generation = device->registers[CONFIG_GENERATION];

	do {
		for (size_t i = 0; i < size; i++)
			bytes[i] = ((volatile uint8_t *)&device->registers[CONFIG])[offset + i];
	} while (config_has_changed(device, &generation));
}

uint64_t virtio_config_number(struct virtio *device, size_t offset)
{
	volatile uint32_t *halves = &device->registers[CONFIG + offset / sizeof(*halves)];
	uint32_t generation = device->registers[CONFIG_GENERATION];
	uint64_t number;

	do
		number = (uint64_t)halves[1] << 32 | halves[0];
	while (config_has_changed(device, &generation));
	return number;
}

bool virtio_acknowledge(struct virtio *device)
{
	uint32_t causes = device->registers[INTERRUPT_STATUS] & (INTERRUPT_USED | INTERRUPT_CONFIG);

	device->registers[INTERRUPT_ACKNOWLEDGE] = causes;
	device_fence(); /* whatever the woken G then misses raises a new interrupt */
	return causes & INTERRUPT_CONFIG;
}

bool virtio_has_failed(struct virtio *device)
{
	return device->registers[STATUS] & STATUS_NEEDS_RESET;
}
