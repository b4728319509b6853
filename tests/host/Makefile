# Builds sched/ for the host. Run it from the repository's root:
#
#   make -f tests/host/Makefile SANITIZER=thread && build/host-thread/stress channels 4 4 1

SANITIZER := thread
OUT := build/host-$(SANITIZER)

# TSan takes no order from a fence, and warns of that. Ours only keep a load behind a store.
FLAGS_thread := -fsanitize=thread -Wno-tsan
FLAGS_address := -fsanitize=address,undefined -fno-sanitize-recover=all
override CFLAGS := -std=gnu11 -O2 -g1 -fno-omit-frame-pointer -Wall -Wextra -Werror -Wno-psabi -pthread \
	-D_GNU_SOURCE -U_FORTIFY_SOURCE -Itests/host/machine -idirafter include -I. $(FLAGS_$(SANITIZER))

# There are no page tables here, and so no packer.
SOURCES := $(filter-out sched/packer.c,$(wildcard sched/*.c sched/policy/*.c)) \
	$(wildcard tests/host/machine/*.c tests/host/stress/*.c) \
	kernel/clock.c kernel/freeze.c kernel/hart.c kernel/pool.c kernel/spinlock.c kernel/text.c

.PHONY: all
.DELETE_ON_ERROR:

all: $(OUT)/stress $(OUT)/wheel_model

$(OUT)/stress: $(SOURCES:%.c=$(OUT)/%.o)
$(OUT)/wheel_model: $(OUT)/tests/host/wheel_model.o $(OUT)/sched/wheel.o

# A PIE at a random address may land where a sanitizer keeps its own memory.
$(OUT)/stress $(OUT)/wheel_model:
	$(CC) $(CFLAGS) -no-pie $^ -o $@

$(OUT)/%.o: %.c tests/host/Makefile
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -MD -MP -c $< -o $@

-include $(SOURCES:%.c=$(OUT)/%.d) $(OUT)/tests/host/wheel_model.d
