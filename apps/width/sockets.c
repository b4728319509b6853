/* Sockets, over loopback. A figure counts both ends. */
#include "width.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#define MESSAGE_BYTES                                                                              \
	"bytes",                                                                                   \
	{                                                                                          \
		1, 100, 4096, 60000                                                                \
	}
#define SOCKETS                                                                                    \
	"sockets",                                                                                 \
	{                                                                                          \
		10, 100, 1000, 10000                                                               \
	}
#define MOST_SOCKETS 10000
#define TCP_PORT 7
#define FIRST_UDP_PORT 10000

static char message[60000];
static int listener;
static struct pollfd clients[MOST_SOCKETS];
static int servers[MOST_SOCKETS];
static long open_count;

static int attach(int (*how)(int, const struct sockaddr *, socklen_t), int fd, long port)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_port = htons(port),
				      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};

	MUST(!how(fd, (struct sockaddr *)&address, sizeof(address)));
	return fd;
}

static int new_socket(int type)
{
	int fd = socket(AF_INET, type, 0), on = 1;

	MUST(fd >= 0);
	if (type == SOCK_STREAM) /* or the hart would sit idle, waiting for an ACK */
		MUST(!setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)));
	return fd;
}

static void open_pair(int type, int *client, int *server)
{
	long port = type == SOCK_STREAM ? TCP_PORT : FIRST_UDP_PORT + open_count;

	if (!listener)
		MUST(!listen(listener = attach(bind, new_socket(SOCK_STREAM), TCP_PORT), 1));
	if (type == SOCK_DGRAM)
		*server = attach(bind, new_socket(type), port);
	*client = attach(connect, new_socket(type), port);
	if (type == SOCK_STREAM)
		MUST((*server = accept(listener, NULL, NULL)) >= 0);
}

static void open_pairs(int type, long count)
{
	for (; open_count < count; open_count++) {
		clients[open_count].events = POLLIN;
		open_pair(type, &clients[open_count].fd, &servers[open_count]);
	}
	for (; count == NOTHING && open_count; open_count--)
		MUST(!close(servers[open_count - 1]) && !close(clients[open_count - 1].fd));
}

static void open_streams(long count)
{
	open_pairs(SOCK_STREAM, count);
}

static void open_datagrams(long count)
{
	open_pairs(SOCK_DGRAM, count);
}

static void open_stream(long size)
{
	open_streams(size == NOTHING ? NOTHING : 1);
}

static void open_datagram(long size)
{
	open_datagrams(size == NOTHING ? NOTHING : 1);
}

static void pass(int from, int to, long size)
{
	MUST(send(from, message, size, 0) == size && recv(to, message, size, MSG_WAITALL) == size);
}

static void send_message(long size)
{
	pass(clients[0].fd, servers[0], size);
}

static void send_on_each(long count)
{
	for (long i = 0; i < count; i++)
		pass(clients[i].fd, servers[i], 4);
}

static void ask_on_each(long count)
{
	for (long i = 0; i < count; i++) {
		pass(clients[i].fd, servers[i], 4);
		pass(servers[i], clients[i].fd, 4);
	}
}

static void connect_and_close(long unused)
{
	int client, server;

	(void)unused;
	open_pair(SOCK_STREAM, &client, &server);
	MUST(!close(server) && !read(client, message, 1) && !close(client));
}

static void poll_all(long count)
{
	MUST(send(servers[count - 1], message, 1, 0) == 1 && poll(clients, count, -1) == 1);
	MUST(recv(clients[count - 1].fd, message, 1, 0) == 1);
}

const struct job socket_jobs[] = {
	{"tcp_send", MESSAGE_BYTES, per_call, send_message, open_stream, LINEAR},
	{"tcp_round_trip", SOCKETS, per_item, ask_on_each, open_streams, CONSTANT},
	{"tcp_connect", SOCKETS, per_call, connect_and_close, open_streams, CONSTANT},
	{"poll", SOCKETS, per_call, poll_all, open_streams, LINEAR},
	{"udp_send", MESSAGE_BYTES, per_call, send_message, open_datagram, LINEAR},
	{"udp_among", SOCKETS, per_item, send_on_each, open_datagrams, SEARCHES},
	{0},
};
