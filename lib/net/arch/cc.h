/* What lwIP needs from the system that it runs on. */
#pragma once

#include "kernel/panic.h"
#include "lib/net/checksum.h"

#include <limits.h>
#include <sys/types.h> /* BYTE_ORDER */

#ifndef SSIZE_MAX
#define SSIZE_MAX LONG_MAX /* or lwIP declares an ssize_t of its own */
#endif

#define LWIP_PLATFORM_ASSERT(message) panic("lwIP: %s", message)
#define LWIP_RAND() net_random()

/* With ETH_PAD_SIZE every header starts at an even address, and need not be read byte by byte. */
#define PACK_STRUCT_STRUCT __attribute__((packed, aligned(2)))
#define LWIP_SKIP_PACKING_CHECK /* it tries an odd size, which no header has */

/* Inline, because lwIP's own are calls and so are the compiler's. */
#define LWIP_DONT_PROVIDE_BYTEORDER_FUNCTIONS
#define lwip_htons(number) swap_bytes_16(number)
#define lwip_htonl(number) swap_bytes_32(number)

static inline uint16_t swap_bytes_16(uint16_t number)
{
	return number << 8 | number >> 8;
}

static inline uint32_t swap_bytes_32(uint32_t number)
{
	return number << 24 | (number & 0xff00) << 8 | (number >> 8 & 0xff00) | number >> 24;
}

struct ip4_addr;
struct pbuf;

/* memory.c */
HIDDEN void *net_alloc(size_t size);
HIDDEN void *net_alloc_zeroed(size_t count, size_t size);
HIDDEN void net_free(void *bytes);
HIDDEN bool net_memory_is_short(void);

/* random.c */
HIDDEN uint32_t net_random(void);
HIDDEN uint32_t net_initial_sequence_number(const struct ip4_addr *local, uint16_t local_port,
					    const struct ip4_addr *remote, uint16_t remote_port);

/* datagram.c */
HIDDEN void datagram_see_icmp(struct pbuf *message);
