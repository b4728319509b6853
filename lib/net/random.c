/* Numbers that others on the network must not guess: SipHash-2-4 under a secret key. */
#include "drivers/devicetree.h"
#include "lib/net/net.h"

#define SEQUENCE_TICK (4 * MICROSECOND)

static uint64_t key[2];

static uint64_t rotate(uint64_t word, int bits)
{
	return word << bits | word >> (64 - bits);
}

static void sip_rounds(uint64_t v[4], int count)
{
	while (count--) {
		v[0] += v[1];
		v[2] += v[3];
		v[1] = rotate(v[1], 13) ^ v[0];
		v[3] = rotate(v[3], 16) ^ v[2];
		v[0] = rotate(v[0], 32) + v[3];
		v[2] += v[1];
		v[1] = rotate(v[1], 17) ^ v[2];
		v[3] = rotate(v[3], 21) ^ v[0];
		v[2] = rotate(v[2], 32);
	}
}

static uint64_t keyed_hash(uint64_t first, uint64_t second)
{
	uint64_t v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
			 key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
	const uint64_t message[] = {first, second, (uint64_t)16 << 56}; /* ends with its length */

	for (size_t i = 0; i < ARRAY_SIZE(message); i++) {
		v[3] ^= message[i];
		sip_rounds(v, 2);
		v[0] ^= message[i];
	}
	v[2] ^= 0xff;
	sip_rounds(v, 4);
	return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static void mix_into_key(const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((uint8_t *)key)[i % sizeof(key)] ^= bytes[i];
}

static void mix_in_seed(const char *property)
{
	int size;
	const uint8_t *seed = fdt_getprop(device_tree, dt_path("/chosen"), property, &size);

	if (seed)
		mix_into_key(seed, size);
}

/* The time and the MAC address are no secret, but tell machines apart where there is no seed. */
void net_random_start(const uint8_t mac[NETDEV_MAC_SIZE])
{
	key[1] = time_now();
	mix_into_key(mac, NETDEV_MAC_SIZE);
	mix_in_seed("rng-seed");
	mix_in_seed("kaslr-seed"); /* only 64 bits, but some boot loaders give no other */
}

uint32_t net_random(void)
{
	static uint64_t count;

	return keyed_hash(count++, UINT64_MAX);
}

/* RFC 6528: a clock, with a secret offset for each pair of ends. */
uint32_t net_initial_sequence_number(const struct ip4_addr *local, uint16_t local_port,
				     const struct ip4_addr *remote, uint16_t remote_port)
{
	return time_now() / SEQUENCE_TICK + keyed_hash((uint64_t)local->addr << 32 | remote->addr,
						       (uint64_t)local_port << 16 | remote_port);
}
