/* How lwIP is configured. docs/network.md lists the limits that follow from it. */
#pragma once

/* Only the raw API, called under net_lock(). lib/net/timers.c calls the timers. */
#define NO_SYS 1
#define LWIP_TIMERS 0
#define SYS_LIGHTWEIGHT_PROT 0
#define LWIP_NETCONN 0
#define LWIP_SOCKET 0
#define LWIP_STATS 0
#ifndef HARTGO_CHECKED /* under UBSAN=1, lwIP checks how it is called */
#define LWIP_NOASSERT
#endif

/* Everything comes from the heap, where lwIP's own limits do not apply: see lib/net/memory.c. */
#define MEM_CUSTOM_ALLOCATOR 1
#define MEM_CUSTOM_MALLOC net_alloc
#define MEM_CUSTOM_CALLOC net_alloc_zeroed
#define MEM_CUSTOM_FREE net_free
#define MEMP_MEM_MALLOC 1
#define MEM_ALIGNMENT 8
#define PBUF_POOL_SIZE 0

/* Ethernet and IP */
#define ETH_PAD_SIZE 2
#define ARP_TABLE_SIZE 16
#define ARP_QUEUEING 1
#define ARP_QUEUE_LEN 64
#define IP_REASS_MAX_PBUFS 64
#define LWIP_NETIF_LOOPBACK 1
#define LWIP_NETIF_STATUS_CALLBACK 1
#define LWIP_DHCP 1
#define LWIP_DHCP_DOES_ACD_CHECK 0 /* probing the offered address would take seconds */
#define LWIP_CHKSUM net_checksum

/* UDP and DNS */
#define UDP_LOCAL_PORT_RANGE_START 32768
#define UDP_LOCAL_PORT_RANGE_END 60999
#define UDP_ENSURE_LOCAL_PORT_RANGE(port) (UDP_LOCAL_PORT_RANGE_START + (port) % 28232)
#define LWIP_DNS 1
#define DNS_TABLE_SIZE 16

/* TCP. The windows are the largest that need no scaling; memory is taken only as they fill. */
#define TCP_MSS 1460
#define TCP_WND (44 * TCP_MSS)
#define TCP_SND_BUF (44 * TCP_MSS)
#define TCP_SND_QUEUELEN 256
#define TCP_OOSEQ_PBUFS_LIMIT(pcb) (net_memory_is_short() ? 1 : TCP_WND / TCP_MSS)
#define TCP_TMR_INTERVAL 100 /* milliseconds; also the longest delay of an ACK */
#define LWIP_TCP_RTO_TIME 1000
#define TCP_MSL 30000
#define TCP_LISTEN_BACKLOG 1
#define LWIP_TCP_KEEPALIVE 1
#define SO_REUSE 1

#define LWIP_HOOK_TCP_ISN net_initial_sequence_number
