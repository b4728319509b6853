/* What the network stack needs from an Ethernet device. One G at a time calls a driver. */
#pragma once

#include "sched/netpoll.h"

#define NETDEV_MAC_SIZE 6
#define NETDEV_MTU 1500
#define NETDEV_MAX_FRAME (NETDEV_MTU + 14) /* with the Ethernet header, without the CRC */
/*
 * A driver's frames start this far into a word of 8 bytes, and have room to the end of their last
 * word. That aligns the IP header, and lets them be copied by words.
 */
#define NETDEV_FRAME_OFFSET 2

struct netdev {
	const struct netdev_driver *driver;
	uint8_t mac[NETDEV_MAC_SIZE];
	struct poll_event has_frames, has_room; /* which the interrupt signals */
};

struct netdev_driver {
	const char *compatible;
	/* Sets the MAC address. Returns 0, -ENOMEM, or -ENODEV if the node is not for it. */
	int (*start)(struct netdev *device, int node);
	/* The next frame, valid until the next call, or NULL. A bad one has length 0. */
	const void *(*receive)(size_t *length);
	/* Has the next frame signal has_frames, until the next receive(). False if one has come. */
	bool (*await_frame)(void);
	/* Room for a frame, which send() then sends. After NULL, has_room will be signalled. */
	void *(*send_buffer)(void);
	void (*send)(size_t length);
};

/* From the boot options, in network byte order. Without an address, DHCP is asked. */
struct netdev_addresses {
	uint32_t own, netmask, gateway, name_server;
};

extern HIDDEN struct netdev_addresses netdev_addresses;

/* Starts the device tree's first network device. Returns 0, -ENODEV or -ENOMEM. */
HIDDEN int netdev_start(struct netdev *device);

extern HIDDEN const struct netdev_driver virtio_net_driver, cadence_gem_driver;
