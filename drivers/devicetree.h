/* Finding devices in the device tree that the firmware hands over. Nodes are libfdt's offsets. */
#pragma once

#include "kernel/base.h"

#include <libfdt.h>

extern HIDDEN const void *device_tree;

void dt_start(const void *tree);

/* These return a negative number if there is no such node. A path ends at a ":". */
int dt_path(const char *path); /* from the root, or from an alias */
int dt_below(int node, const char *path);
int dt_next_child(int parent, int after); /* start with -1 */

bool dt_is_enabled(int node);
/* The next enabled node with this "compatible", or a negative number. Start with -1. */
int dt_find(int after, const char *compatible);

const char *dt_string(int node, const char *property); /* NULL if it has none */
uint64_t dt_number(int node, const char *property, uint64_t otherwise);
uint32_t dt_cell(int node, const char *property, int index, uint32_t otherwise);
/* The node that a property's first cell points to, or a negative number. */
int dt_follow(int node, const char *property);

/* A node's range of registers or memory number `index`, as the harts address it. */
bool dt_reg(int node, int index, uint64_t *address, uint64_t *size);
/* Maps one of its ranges, or the first. NULL if it has none, or without memory. */
volatile void *dt_map_range(int node, int index);
volatile void *dt_map(int node);

/* Turns the physical address of some RAM into the node's own. False if it cannot reach it all. */
bool dt_dma_address(int node, uint64_t *address, uint64_t size);
