/*
 * The machine, as sched/ sees it. tests/host/machine is a second implementation, with threads for
 * harts, which lets the same scheduler run under the sanitizers.
 */
#pragma once

#include "kernel/clock.h"
#include "kernel/context.h"
#include "kernel/freeze.h"
#include "kernel/hart.h"
#include "kernel/heap.h"
#include "kernel/list.h"
#include "kernel/log.h"
#include "kernel/pack.h"
#include "kernel/panic.h"
#include "kernel/pool.h"
#include "kernel/shortage.h"
#include "kernel/spinlock.h"
#include "kernel/stack.h"
