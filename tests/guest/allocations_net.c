/* The network's calls that allocate. Its G stays, so each case ends the program. */
#include "failing.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <unistd.h>

#define GENERIC(address) ((struct sockaddr *)(address))

/* The stack drops a packet that it has no room for, so the other end may time out or be reset. */
static bool worked(long result)
{
	static const int causes[] = {ENOMEM,	ENOBUFS,    EAGAIN,	  EINPROGRESS,
				     ETIMEDOUT, ECONNRESET, ECONNREFUSED, EPIPE};
	size_t i = 0;

	while (result < 0 && errno != causes[i])
		if (++i == COUNT_OF(causes))
			FAIL("the error is %s", strerror(errno));
	return result >= 0;
}

static bool open_socket(int *fd, int type)
{
	struct timeval patience = {.tv_sec = 10};

	return worked(*fd = socket(AF_INET, type, 0)) &&
	       !setsockopt(*fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) &&
	       !setsockopt(*fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
}

static bool bind_anywhere(int fd, struct sockaddr_in *address)
{
	*address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
	return worked(bind(fd, GENERIC(address), sizeof(*address))) &&
	       !getsockname(fd, GENERIC(address), &(socklen_t){sizeof(*address)});
}

/* What does arrive must be right. */
static bool pass_data(int from, int to)
{
	static char sent[3000] = {1, [1500] = 2, [2999] = 3}, received[sizeof(sent)];
	ssize_t size = send(from, sent, sizeof(sent), MSG_NOSIGNAL);

	if (!worked(size) || !worked(size = recv(to, received, size, MSG_WAITALL)))
		return false;
	CHECK(!memcmp(sent, received, size));
	return size == sizeof(sent);
}

static bool try_stream(void)
{
	struct sockaddr_in address;
	int listener = -1, client = -1, server = -1;
	bool has_worked = open_socket(&listener, SOCK_STREAM) &&
			  bind_anywhere(listener, &address) && worked(listen(listener, 1)) &&
			  open_socket(&client, SOCK_STREAM) &&
			  worked(connect(client, GENERIC(&address), sizeof(address))) &&
			  worked(server = accept(listener, NULL, NULL)) &&
			  pass_data(client, server) && pass_data(server, client);

	close(client);
	close(server);
	close(listener);
	return has_worked;
}

static bool try_datagram(void)
{
	struct sockaddr_in address;
	int sender = -1, receiver = -1;
	bool has_worked = open_socket(&receiver, SOCK_DGRAM) && bind_anywhere(receiver, &address) &&
			  open_socket(&sender, SOCK_DGRAM) &&
			  worked(connect(sender, GENERIC(&address), sizeof(address))) &&
			  pass_data(sender, receiver);

	close(sender);
	close(receiver);
	return has_worked;
}

static bool try_names(void)
{
	struct addrinfo *list;
	struct ifaddrs *interfaces;
	int error = getaddrinfo("localhost", "http", NULL, &list);

	CHECK(!error || error == EAI_MEMORY);
	if (error)
		return false;
	freeaddrinfo(list);
	if (!worked(getifaddrs(&interfaces)))
		return false;
	freeifaddrs(interfaces);
	return true;
}

static bool try_socket(void)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	uses_network = worked(fd);
	return uses_network && !close(fd);
}

CASE(sockets)
{
	CHECK(try_socket());
	fail_each(try_stream);
	fail_each(try_datagram);
	fail_each(try_names);
	exit(0);
}

CASE(first_socket)
{
	fail_each_of_first(try_socket);
	exit(0);
}
