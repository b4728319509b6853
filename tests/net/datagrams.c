/* UDP, and names by way of a DNS server in this program. Run under ICOUNT. */
#include "check.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <sys/ioctl.h>

#define DNS_HEADER_SIZE 12

const char hartgo_boot_options[] = "ip=192.168.7.9/25 dns=127.0.0.1";

static char bytes[70000];

static int new_receiver(int port)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	CHECK(bind_to(fd, port) == 0);
	return fd;
}

static void datagrams_keep_their_bounds(void)
{
	int receiver = new_receiver(0), sender = socket(AF_INET, SOCK_DGRAM, 0), next;
	struct sockaddr_in to = loopback(port_of(receiver)), from;
	socklen_t length = sizeof(from);
	struct iovec halves[] = {{"ab", 2}, {"cd", 2}};

	CHECK_FAILS(write(sender, "x", 1), EDESTADDRREQ);
	CHECK_FAILS(listen(receiver, 1), EOPNOTSUPP);
	CHECK_FAILS(bind_to(sender, port_of(receiver)), EADDRINUSE);
	CHECK(events_of(receiver, POLLIN | POLLOUT) == POLLOUT);
	CHECK(sendto(sender, "first", 5, 0, GENERIC(&to), sizeof(to)) == 5);
	CHECK(connect_to(sender, port_of(receiver)) == 0 && write(sender, NULL, 0) == 0);
	CHECK(writev(sender, halves, 2) == 4 && write(sender, bytes, 65507) == 65507);
	CHECK_FAILS(write(sender, bytes, 65508), EMSGSIZE);
	settle();
	CHECK(events_of(receiver, POLLIN) && !ioctl(receiver, FIONREAD, &next) && next == 5);
	CHECK(recv(receiver, bytes, 2, MSG_PEEK | MSG_TRUNC) == 5);
	CHECK(recvfrom(receiver, bytes, 3, 0, GENERIC(&from), &length) == 3);
	CHECK(ntohs(from.sin_port) == port_of(sender) &&
	      from.sin_addr.s_addr == to.sin_addr.s_addr);
	CHECK(recv(receiver, NULL, 0, MSG_PEEK) == 0 && read(receiver, bytes, 9) == 0);
	CHECK(read(receiver, bytes, 9) == 4 && !memcmp(bytes, "abcd", 4));
	CHECK(read(receiver, bytes, sizeof(bytes)) == 65507);
	CHECK_FAILS(recv(receiver, bytes, 1, MSG_DONTWAIT), EAGAIN);

	CHECK(close(receiver) == 0 && write(sender, "x", 1) == 1);
	CHECK_FAILS(read(sender, bytes, 1), ECONNREFUSED);
	CHECK(close(sender) == 0);
}

static void a_flood_fills_only_its_socket(void)
{
	int receiver = new_receiver(0), sender = new_receiver(0), kept = 0;

	CHECK(connect_to(sender, port_of(receiver)) == 0);
	for (int i = 0; i < 1000; i++)
		CHECK(write(sender, bytes, 1000) == 1000);
	settle();
	while (recv(receiver, bytes, 1, MSG_DONTWAIT) == 1)
		kept++;
	CHECK(kept > 100 && kept < 213 && close(receiver) == 0 && close(sender) == 0);
}

static void the_address_comes_from_the_boot_options(void)
{
	struct sockaddr_in far = {AF_INET, htons(9), {inet_addr("192.168.7.200")}, {0}};
	struct sockaddr_in all = {AF_INET, htons(9), {INADDR_BROADCAST}, {0}};
	int fd = socket(AF_INET, SOCK_DGRAM, 0);
	struct ifaddrs *list;

	CHECK(getifaddrs(&list) == 0);

	struct sockaddr_in *own = (struct sockaddr_in *)list->ifa_next->ifa_addr;

	CHECK(own->sin_addr.s_addr == inet_addr("192.168.7.9"));
	CHECK(bind(fd, GENERIC(own), sizeof(*own)) == 0);
	CHECK_FAILS(connect(fd, GENERIC(&far), sizeof(far)), ENETUNREACH);
	CHECK_FAILS(connect(fd, GENERIC(&all), sizeof(all)), EACCES);
	freeifaddrs(list);
	CHECK(close(fd) == 0);
}

/* Knows "known.test", ignores "silent.test", and denies the rest. */
static void serve_names(void *fd)
{
	static const unsigned char answer[] = {0xc0, 12, 0, 1, 0,   1, 0, 0,
					       0,    60, 0, 4, 127, 1, 2, 3};
	struct sockaddr_in from;
	socklen_t length = sizeof(from);
	char packet[512];

	for (ssize_t size;
	     (size = recvfrom((intptr_t)fd, packet, 400, 0, GENERIC(&from), &length)) > 0;) {
		bool is_known = !strcmp(packet + DNS_HEADER_SIZE, "\5known\4test");

		packet[2] |= (char)0x80;      /* a response */
		packet[3] = is_known ? 0 : 3; /* "no such name" */
		packet[7] = is_known;	      /* the number of answers */
		memcpy(packet + size, answer, sizeof(answer));
		size += is_known ? sizeof(answer) : 0;
		if (strcmp(packet + DNS_HEADER_SIZE, "\6silent\4test") != 0)
			CHECK(sendto((intptr_t)fd, packet, size, 0, GENERIC(&from), length) ==
			      size);
	}
}

static bool resolves_to(const char *host, const char *service, int flags, const char *expected)
{
	struct addrinfo hints = {.ai_flags = flags, .ai_socktype = SOCK_STREAM}, *list;
	char number[NI_MAXHOST], port[NI_MAXSERV];

	CHECK(getaddrinfo(host, service, &hints, &list) == 0 && !list->ai_next);
	CHECK(!getnameinfo(list->ai_addr, list->ai_addrlen, number, sizeof(number), port,
			   sizeof(port), NI_NUMERICHOST | NI_NUMERICSERV));
	freeaddrinfo(list);
	sprintf(bytes, "%s:%s", number, port);
	return !strcmp(bytes, expected);
}

static void names(void)
{
	intptr_t server = new_receiver(53);
	struct addrinfo *list, numbers = {.ai_flags = AI_NUMERICHOST};
	struct sockaddr_in web = loopback(80);

	CHECK(go(serve_names, (void *)server) == 0);
	CHECK(resolves_to(NULL, "8080", AI_PASSIVE, "0.0.0.0:8080"));
	CHECK(resolves_to("localhost", "http", 0, "127.0.0.1:80"));
	CHECK(resolves_to("127.9.9.9", NULL, 0, "127.9.9.9:0"));
	CHECK(resolves_to("known.test", "7", 0, "127.1.2.3:7"));
	CHECK(!memcmp(gethostbyname("known.test")->h_addr, "\177\1\2\3", 4));
	CHECK(!gethostbyname("other.test") && h_errno == HOST_NOT_FOUND);
	CHECK(getaddrinfo("silent.test", NULL, NULL, &list) == EAI_AGAIN);
	CHECK(getaddrinfo("a..test", NULL, NULL, &list) == EAI_NONAME);
	CHECK(getaddrinfo("known.test", NULL, &numbers, &list) == EAI_NONAME);
	CHECK(getaddrinfo(NULL, "65536", NULL, &list) == EAI_SERVICE);
	CHECK(!getnameinfo(GENERIC(&web), sizeof(web), bytes, 10, bytes + 10, 5, 0));
	CHECK(!memcmp(bytes, "localhost\0http", 15));
	CHECK(getnameinfo(GENERIC(&web), sizeof(web), bytes, 9, NULL, 0, 0) == EAI_OVERFLOW);
	CHECK(close(server) == 0);
}

int main(void)
{
	RUN(datagrams_keep_their_bounds);
	RUN(a_flood_fills_only_its_socket);
	RUN(the_address_comes_from_the_boot_options);
	RUN(names);
}
