/* Byte order, and addresses as text. None of it starts the network. */
#include "lib/files.h"
#include "lib/net/net.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

REPLACEABLE const struct in6_addr in6addr_any, in6addr_loopback = {.s6_addr = {[15] = 1}};

/* The parentheses keep the macros of the same names away. */
REPLACEABLE uint16_t(htons)(uint16_t number)
{
	return htons(number);
}

REPLACEABLE uint16_t(ntohs)(uint16_t number)
{
	return ntohs(number);
}

REPLACEABLE uint32_t(htonl)(uint32_t number)
{
	return htonl(number);
}

REPLACEABLE uint32_t(ntohl)(uint32_t number)
{
	return ntohl(number);
}

REPLACEABLE const char *inet_ntop(int family, const void *address, char *text, socklen_t size)
{
	char whole[INET_ADDRSTRLEN];
	ip4_addr_t copy;

	if (family != AF_INET) {
		errno = EAFNOSUPPORT;
		return NULL;
	}
	memcpy(&copy, address, sizeof(copy));

	size_t length = strlen(ip4addr_ntoa_r(&copy, whole, sizeof(whole)));

	if (length >= size) {
		errno = ENOSPC;
		return NULL;
	}
	return memcpy(text, whole, length + 1);
}

REPLACEABLE char *inet_ntoa(struct in_addr address)
{
	static _Thread_local char text[INET_ADDRSTRLEN];

	inet_ntop(AF_INET, &address, text, sizeof(text));
	return text;
}

/*
 * One to four numbers as C writes them. Each is a byte, but the last fills the rest. lwIP's own
 * would let a number that is too large wrap round to another host's address.
 */
REPLACEABLE int inet_aton(const char *text, struct in_addr *address)
{
	uint32_t parsed = 0;
	char *rest;

	for (int bits_left = 32; bits_left && isdigit((unsigned char)*text); text = rest + 1) {
		unsigned long number = strtoul(text, &rest, 0);
		int bits = *rest == '.' ? 8 : bits_left;

		if (number >> bits)
			return 0;
		bits_left -= bits;
		parsed |= number << bits_left;
		if (*rest && !isspace((unsigned char)*rest))
			continue;
		if (address)
			address->s_addr = htonl(parsed);
		return 1;
	}
	return 0;
}

REPLACEABLE in_addr_t inet_addr(const char *text)
{
	struct in_addr address;

	return inet_aton(text, &address) ? address.s_addr : INADDR_NONE;
}

/* Unlike inet_aton, it takes only the form that inet_ntop writes. */
REPLACEABLE int inet_pton(int family, const char *text, void *address)
{
	char usual[INET_ADDRSTRLEN];
	struct in_addr parsed;

	if (family != AF_INET)
		return posix_result(-EAFNOSUPPORT);
	if (!inet_aton(text, &parsed) || !inet_ntop(AF_INET, &parsed, usual, sizeof(usual)) ||
	    strcmp(text, usual) != 0)
		return 0;
	memcpy(address, &parsed, sizeof(parsed));
	return 1;
}
