/* Addresses and names as text. Numbers must mean what they mean to the host's C library. */
#include "fuzz.h"

#include <arpa/inet.h>
#include <netdb.h>

static __typeof__(inet_aton) *const hosts_aton = inet_aton;
static __typeof__(inet_pton) *const hosts_pton = inet_pton;

/* Ours are weak. Under their own names, the host's would be called, and would ask a name server. */
#define getaddrinfo our_getaddrinfo
#define freeaddrinfo our_freeaddrinfo
#define getnameinfo our_getnameinfo
#define inet_addr our_inet_addr
#define inet_aton our_inet_aton
#define inet_ntop our_inet_ntop
#define inet_pton our_inet_pton

void freeaddrinfo(struct addrinfo *list);

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "lib/net/inet.c"
#include "lib/net/netdb.c"
#include "lib/net/resolve.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* There is no network, so no name gets as far as a question. */

int net_start(void)
{
	return -ENETDOWN;
}

void net_lock(void)
{
}

void net_unlock(void)
{
}

static void check_number(const char *text)
{
	struct in_addr ours = {0}, theirs = {0};

	CHECK(inet_aton(text, &ours) == hosts_aton(text, &theirs));
	CHECK(ours.s_addr == theirs.s_addr);
	CHECK(inet_pton(AF_INET, text, &ours) == hosts_pton(AF_INET, text, &theirs));
	CHECK(ours.s_addr == theirs.s_addr);
}

static void try_input(void)
{
	char *host = input_text(), *service = strchr(host, ':');
	struct addrinfo *list;
	char name[INET_ADDRSTRLEN], port[8];

	if (service)
		*service++ = '\0';
	check_number(host);
	if (getaddrinfo(host, service, &(struct addrinfo){.ai_flags = AI_CANONNAME}, &list))
		return;
	CHECK(!getnameinfo(list->ai_addr, list->ai_addrlen, name, sizeof(name), port, sizeof(port),
			   NI_NUMERICHOST | NI_NUMERICSERV));
	CHECK(inet_addr(name) == ((struct sockaddr_in *)list->ai_addr)->sin_addr.s_addr);
	freeaddrinfo(list);
}
