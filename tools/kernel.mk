# Compiles the kernel into $(OUT)/hartgo.o, and llhttp into $(OUT)/libllhttp.a.
#
# tools/hartgo/kernel.py runs this from the repository's root. It writes config.mk, and links the
# libraries' sources into $(OUT), so that make never meets a path with a space in it.
# Each product is renamed into place: a killed build leaves nothing that looks finished.

include $(OUT)/config.mk

FOLDERS := boot boot/$(ARCH) kernel kernel/$(ARCH) sched sched/policy drivers drivers/$(ARCH) drivers/gpio lib lib/*
OWN_SOURCES := $(wildcard $(FOLDERS:%=%/*.c) $(FOLDERS:%=%/*.S))
LIBFDT_SOURCES := $(patsubst %,$(OUT)/dtc/libfdt/%.c,fdt fdt_ro fdt_addresses fdt_check fdt_strerror)
# lib/net/lwip_joined.c has the rest of lwIP.
LWIP_SOURCES := $(patsubst %,$(OUT)/lwip/src/core/%.c,def init netif timeouts dns udp ipv4/dhcp ipv4/icmp ipv4/ip4_frag)
LLHTTP_SOURCES := $(wildcard $(OUT)/llhttp/src/*.c)

objects_of = $(patsubst %,$(OUT)/objects/%.o,$(1:$(OUT)/%=%))
KERNEL_OBJECTS := $(call objects_of,$(OWN_SOURCES) $(LIBFDT_SOURCES) $(LWIP_SOURCES))
LLHTTP_OBJECTS := $(call objects_of,$(LLHTTP_SOURCES))

# Hidden names become local to hartgo.o, where they cannot collide with an app's.
VISIBILITY := -fvisibility=hidden
$(OUT)/objects/lib/%.o $(OUT)/objects/llhttp/%.o: VISIBILITY :=
$(OUT)/objects/llhttp/%.o: CFLAGS += -I$(OUT)/llhttp/include
# Inlined, libfdt reads a tree's header once for a name, and not for each letter.
$(OUT)/objects/dtc/%.o: CFLAGS += -finline-limit=1000 -DFDT_ASSUME_MASK=ASSUME_LATEST
# Under preempt=call, the checks go in the libraries and in the scheduler's calls. The exceptions are
# the check itself, what runs before there is an M, and yield, which has its own convention.
CHECKED := lib/% $(filter-out sched/preempt.c sched/m.c sched/yield.c,$(filter sched/%,$(OWN_SOURCES)))
$(OUT)/objects/sched/%.o: CFLAGS += -finstrument-functions-exclude-file-list=.h
$(call objects_of,$(filter-out $(CHECKED),$(OWN_SOURCES))): CFLAGS += -fno-instrument-functions
# The loops of memcpy must not become calls to it. Those of a fixed length are written out.
$(OUT)/objects/lib/string.c.o: CFLAGS += -fno-tree-loop-distribute-patterns -fpeel-loops --param=max-completely-peel-times=8
$(OUT)/objects/sched/yield.c.o: CFLAGS += $(NO_CALLEE_SAVED_REGISTERS)

.PHONY: all always
.SILENT:

all: $(OUT)/hartgo.o $(OUT)/libllhttp.a

# --unique keeps same-named sections apart, so that the final link can drop each on its own.
$(OUT)/hartgo.o: $(KERNEL_OBJECTS) $(OUT)/objects.list
	$(CROSS)ld -r --unique -o $@.tmp $(KERNEL_OBJECTS)
	$(CROSS)objcopy --localize-hidden $@.tmp
	mv $@.tmp $@

$(OUT)/libllhttp.a: $(LLHTTP_OBJECTS)
	rm -f $@.tmp
	$(CROSS)ar rcs $@.tmp $^
	mv $@.tmp $@

# Rewritten only when it changes, so that removing a source file causes a new link.
$(OUT)/objects.list: always
	echo $(KERNEL_OBJECTS) | cmp -s - $@ || echo $(KERNEL_OBJECTS) >$@

define compile
mkdir -p $(@D)
tools/probing-cc $(CROSS)gcc $(CFLAGS) $(VISIBILITY) $(1) -MD -MP -MT $@ -MF $@.d -c $< -o $@.tmp
mv $@.tmp $@
endef

$(call objects_of,$(OWN_SOURCES)): $(OUT)/objects/%.o: % $(OUT)/config.mk tools/kernel.mk
	$(call compile,$(WARNINGS))

$(OUT)/objects/%.o: $(OUT)/% $(OUT)/config.mk tools/kernel.mk
	$(call compile)

-include $(KERNEL_OBJECTS:%=%.d) $(LLHTTP_OBJECTS:%=%.d)
