/* UDP sockets. A send never waits, and a datagram that finds no room is dropped. */
#include "lib/net/socket.h"

#include <lwip/icmp.h>
#include <lwip/inet_chksum.h>
#include <string.h>

#define MAX_DATAGRAM (UINT16_MAX - IP_HLEN - UDP_HLEN)
#define OVERHEAD 256 /* what even an empty datagram takes of the socket's buffer */

struct datagram {
	link_t link;
	struct endpoint sender;
	uint16_t size;
	char bytes[];
};

/* Receiving */

static struct datagram *first_datagram(const struct socket *socket)
{
	if (list_is_empty(&socket->datagrams))
		return NULL;
	return container_of(socket->datagrams.next, struct datagram, link);
}

static void drop(struct socket *socket, struct datagram *datagram)
{
	socket->datagram_memory -= OVERHEAD + datagram->size;
	list_remove(&datagram->link);
	net_free(datagram);
}

static void arrived(void *arg, struct udp_pcb *pcb, struct pbuf *data, const ip_addr_t *address,
		    u16_t port)
{
	struct socket *socket = arg;
	size_t size = data->tot_len, memory = socket->datagram_memory + OVERHEAD + size;
	bool fits = !socket->datagram_memory ||
		    (memory <= DATAGRAM_BUFFER_SIZE && !net_memory_is_short());
	struct datagram *datagram = fits ? net_alloc(sizeof(*datagram) + size) : NULL;

	(void)pcb;
	if (datagram) {
		datagram->sender = (struct endpoint){*address, port};
		datagram->size = pbuf_copy_partial(data, datagram->bytes, size, 0);
		socket->datagram_memory = memory;
		list_append(&socket->datagrams, &datagram->link);
		socket_wake(socket, NET_READABLE);
	}
	pbuf_free(data);
}

ssize_t datagram_receive(struct socket *socket, void *data, size_t size, int flags,
			 struct endpoint *sender)
{
	struct patience patience = {.flags = flags, .timeout = socket->options.receive_timeout};
	struct datagram *datagram;

	*sender = (struct endpoint){0};
	while (socket->error || !(datagram = first_datagram(socket))) {
		if (socket->state == SOCKET_CLOSED)
			return -EBADF;
		if (socket->error || socket->is_shut_for_reading)
			return socket_take_error(socket);
		if (!socket_wait(socket, NET_READABLE, &patience))
			return -EAGAIN;
	}

	size_t whole = datagram->size;

	if (size) /* an empty buffer may be NULL */
		memcpy(data, datagram->bytes, MIN(size, whole));
	*sender = datagram->sender;
	if (!(flags & MSG_PEEK))
		drop(socket, datagram);
	return (ssize_t)whole;
}

int datagram_next_size(const struct socket *socket)
{
	const struct datagram *datagram = first_datagram(socket);

	return datagram ? datagram->size : 0;
}

unsigned datagram_readiness(const struct socket *socket)
{
	bool is_shut = socket->is_shut_for_reading;

	return READY_TO_WRITE | (first_datagram(socket) || is_shut ? READY_TO_READ : 0) |
	       (is_shut ? POLLRDHUP : 0) | (is_shut && socket->is_shut_for_writing ? POLLHUP : 0) |
	       (socket->error ? POLLERR : 0);
}

/* lwIP ignores "port unreachable", which a connected socket should report. */
void datagram_see_icmp(struct pbuf *message)
{
	struct {
		struct icmp_hdr icmp;
		struct ip_hdr ip; /* as we sent it, so without options */
		struct udp_hdr udp;
	} quote;

	if (pbuf_copy_partial(message, &quote, sizeof(quote), 0) != sizeof(quote) ||
	    quote.icmp.type != ICMP_DUR || quote.icmp.code != ICMP_DUR_PORT ||
	    IPH_PROTO(&quote.ip) != IP_PROTO_UDP || inet_chksum_pbuf(message))
		return;
	for (struct udp_pcb *pcb = udp_pcbs; pcb; pcb = pcb->next) {
		if (pcb->recv == arrived && pcb->local_port == ntohs(quote.udp.src) &&
		    pcb->remote_port == ntohs(quote.udp.dest) &&
		    pcb->remote_ip.addr == quote.ip.dest.addr) {
			((struct socket *)pcb->recv_arg)->error = ECONNREFUSED;
			socket_wake(pcb->recv_arg, NET_ANY_EVENT);
		}
	}
}

/* Sending */

static int ensure_bound(struct socket *socket)
{
	return socket->local.port ? 0 : datagram_bind(socket, (struct endpoint){0});
}

ssize_t datagram_send(struct socket *socket, const void *data, size_t size,
		      const struct endpoint *receiver)
{
	if (socket->state == SOCKET_CLOSED)
		return -EBADF;
	if (size > MAX_DATAGRAM)
		return -EMSGSIZE;
	if (receiver ? !receiver->port : socket->state != SOCKET_CONNECTED)
		return receiver ? -EINVAL : -EDESTADDRREQ;
	if (socket->error || socket->is_shut_for_writing)
		return socket_take_error(socket) ?: -EPIPE;

	int error = ensure_bound(socket);

	if (error)
		return error;

	/* Packets for this machine queue until the system G has its turn, and may be many. */
	bool may_queue = !net_packets_loop_back() || !net_memory_is_short();
	struct pbuf *packet = may_queue ? pbuf_alloc(PBUF_TRANSPORT, size, PBUF_RAM) : NULL;

	if (!packet)
		return -ENOBUFS;
	receiver = receiver ?: &socket->remote;
	if (size)
		memcpy(packet->payload, data, size);
	error = errno_of(udp_sendto(socket->udp, packet, &receiver->address, receiver->port));
	pbuf_free(packet);
	return error ?: (ssize_t)size;
}

/* From birth to end */

int datagram_open(struct socket *socket)
{
	socket->is_datagram = true;
	if (!(socket->udp = udp_new()))
		return -ENOMEM;
	udp_recv(socket->udp, arrived, socket);
	socket_apply_options(socket);
	return 0;
}

int datagram_bind(struct socket *socket, struct endpoint local)
{
	if (socket->local.port)
		return -EINVAL;

	int error = errno_of(udp_bind(socket->udp, &local.address, local.port));

	if (!error)
		socket->local = (struct endpoint){local.address, socket->udp->local_port};
	return error;
}

int datagram_connect(struct socket *socket, struct endpoint remote)
{
	int error = ensure_bound(socket)
			    ?: errno_of(udp_connect(socket->udp, &remote.address, remote.port));

	if (error)
		return error;

	const struct netif *route = ip4_route(&remote.address);

	if (!socket->udp->local_ip.addr && route) /* how programs learn their own address */
		socket->local.address = route->ip_addr;
	socket->remote = remote;
	socket->state = SOCKET_CONNECTED;
	return 0;
}

void datagram_disconnect(struct socket *socket)
{
	udp_disconnect(socket->udp);
	socket->local.address = socket->udp->local_ip;
	socket->state = SOCKET_UNCONNECTED;
}

/* As on Linux, it wakes a reader even when it fails. */
int datagram_shutdown(struct socket *socket, bool reading, bool writing)
{
	socket->is_shut_for_reading |= reading;
	socket->is_shut_for_writing |= writing;
	socket_wake(socket, NET_ANY_EVENT);
	return socket->state == SOCKET_CONNECTED ? 0 : -ENOTCONN;
}

void datagram_close(struct socket *socket)
{
	udp_remove(socket->udp);
	socket->udp = NULL;
	for (struct datagram *datagram; (datagram = first_datagram(socket));)
		drop(socket, datagram);
	socket->state = SOCKET_CLOSED;
	socket_wake(socket, NET_ANY_EVENT);
}
