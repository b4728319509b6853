/* Gs in every state, with locals that a debugger should find. It crashes if it gets an argument. */
#include <hartgo.h>
#include <stdio.h>

static struct mutex mutex;
static struct chan *chan;
static volatile long turns;

static void wait_with(int number)
{
	int local = number * 2;

	chan_recv(chan, &local);
}

static void receiver(void *arg)
{
	char word[] = "on the stack";

	wait_with((int)(intptr_t)arg);
	puts(word);
}

static void locker(void *unused)
{
	(void)unused;
	mutex_lock(&mutex);
}

static void spinner(void *arg)
{
	for (long step = (intptr_t)arg;;)
		turns += step;
}

static void sleeper(void *unused)
{
	(void)unused;
	g_sleep_until(1000 * SECOND);
}

static void all_in_place(int *pointer)
{
	*pointer = 1;
}

int main(int argc, char **argv)
{
	int number = 0;

	(void)argv;
	chan = chan_make(sizeof(int), 0);
	mutex_lock(&mutex);
	go_with((struct g_options){.name = "clear\033[2J"}, receiver, (void *)21);
	go(locker, NULL);
	go(spinner, (void *)7);
	go(sleeper, NULL);
	while (!turns || !chan->receivers.first || !mutex.waiters.first)
		g_sleep(MILLISECOND);
	g_sleep(10 * MILLISECOND); /* counted, that is time enough for packing=always */
	all_in_place(argc > 1 ? NULL : &number);
	printf("number?\n");
	if (scanf("%d", &number) == 1) /* NOLINT(cert-err34-c) */
		printf("twice is %d\n", 2 * number);
	return 3;
}
