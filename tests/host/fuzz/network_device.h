/*
 * Lets the input take turns as a network device and as its driver's user. While the device is
 * honest, every frame must arrive whole and in order. Once it has lied, the driver must still keep
 * to its own buffers, and return no frame that is too long.
 */
#pragma once

#include "device.h"
#include "drivers/netdev.h"

/* The mock device. Lengths are those of frames. */
static const struct netdev_driver *power_on(void);
static bool device_receives(const uint8_t *frame, size_t length); /* false without a buffer */
static const uint8_t *device_sends(size_t *length);		  /* NULL without a frame */
static void device_lies(void);

static struct netdev netdev;
static bool has_lied;
static unsigned frames_in, frames_received, frames_out, frames_sent;

/* A frame's number gives its length and its bytes. */
static size_t make_frame(uint8_t *frame, unsigned number)
{
	size_t length = number % 4 ? 1 + number * 389 % NETDEV_MAX_FRAME : NETDEV_MAX_FRAME;

	memset(frame, (int)number, length);
	return length;
}

static void check_frame(const uint8_t *frame, size_t length, unsigned number)
{
	uint8_t expected[NETDEV_MAX_FRAME];

	CHECK(has_lied ||
	      (length == make_frame(expected, number) && !memcmp(frame, expected, length)));
}

static bool receive_one(void)
{
	size_t length;
	const uint8_t *frame = netdev.driver->receive(&length);
	uint8_t copy[NETDEV_MAX_FRAME + 8];

	if (!frame) {
		CHECK(has_lied || (frames_received == frames_in && netdev.driver->await_frame()));
		return false;
	}
	CHECK(length <= NETDEV_MAX_FRAME && (uintptr_t)frame % 8 == NETDEV_FRAME_OFFSET);
	memcpy(copy, frame, round_up(length + NETDEV_FRAME_OFFSET, 8) - NETDEV_FRAME_OFFSET);
	check_frame(copy, length, frames_received++);
	return true;
}

static bool send_one(void)
{
	uint8_t *buffer = netdev.driver->send_buffer();

	CHECK(buffer || has_lied || frames_sent < frames_out);
	if (buffer)
		netdev.driver->send(make_frame(buffer, frames_out++));
	return buffer;
}

static bool arrive_one(void)
{
	uint8_t frame[NETDEV_MAX_FRAME];
	bool has_room = !has_lied && device_receives(frame, make_frame(frame, frames_in));

	CHECK(has_room || has_lied || frames_received < frames_in);
	frames_in += has_room;
	return has_room;
}

static bool leave_one(void)
{
	size_t length;
	const uint8_t *frame = has_lied ? NULL : device_sends(&length);

	CHECK(frame || has_lied || frames_sent == frames_out);
	if (frame)
		check_frame(frame, length, frames_sent++);
	return frame;
}

static bool lie_once(void)
{
	has_lied = true;
	device_lies();
	raise_interrupt();
	return false;
}

/* A start that runs out of pages must give them all back, and the next must work. */
static void start_driver(void)
{
	netdev = (struct netdev){power_on()};
	pages_to_give = (long)next_number(1);

	int error = netdev.driver->start(&netdev, 0);

	pages_to_give = -1;
	CHECK(!error || (error == -ENOMEM && !block_count && !netdev.driver->start(&netdev, 0)));
}

static void try_input(void)
{
	static bool (*const steps[])(void) = {arrive_one, receive_one, send_one, leave_one,
					      lie_once};

	has_lied = frames_in = frames_received = frames_out = frames_sent = 0;
	start_driver();
	while (input_left()) {
		bool (*step)(void) = steps[next_number(1) % ARRAY_SIZE(steps)];

		for (unsigned times = next_number(1); step() && times--;)
			;
	}
}
