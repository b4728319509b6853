/* Netpoll against a blocking call: docs/lessons/2-netpoll.md. */
#include <hartgo/disk.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_TRIES 10

/* One P, and no slice ever ends: the worker runs only when the reader lets it. */
const char hartgo_boot_options[] = "gomaxprocs=1 slice=3600s";

static atomic_int worker_m, worker_p, rounds;

static void work(void *unused)
{
	(void)unused;
	for (;;) {
		worker_m = m_id();
		worker_p = p_id();
		rounds++;
		for (int64_t end = time_now() + 100 * MICROSECOND; time_now() < end;)
			;
		g_yield();
	}
}

static void watch(const char *name, int (*read)(uint64_t, size_t, void *))
{
	char sector[RAW_DISK_SECTOR_SIZE];
	int reader_m = 0;

	/* On a busy host, a read can be over before the guest has begun to wait for it. */
	rounds = 0;
	for (int tries = 0; tries < MOST_TRIES && !rounds; tries++) {
		reader_m = m_id();

		int error = read(0, 1, sector);

		if (error) {
			fprintf(stderr, "disk_wait: %s. Try DISK=slow\n", strerror(-error));
			exit(1);
		}
	}
	printf("%-9s  read began on M%d, ", name, reader_m);
	if (rounds)
		printf("worker ran on M%d with P%d, %d rounds\n", worker_m, worker_p, rounds);
	else
		printf("worker did not run\n");
}

int main(void)
{
	if (go_with((struct g_options){.name = "worker"}, work, NULL) != 0)
		abort();
	watch("interrupt", raw_disk_read);
	watch("interrupt", raw_disk_read);
	watch("polling", raw_disk_read_polling);
	watch("polling", raw_disk_read_polling);
	return 0;
}
