/* Runs jobs on one hart, and checks their order. Times are microseconds. */
#pragma once

#include "labs/harness/harness.h"

struct job {
	char name; /* 0 ends the list */
	int64_t arrival;
	int64_t burst;	   /* what the policy is told */
	int64_t work;	   /* what it really computes for; 0: its burst */
	int64_t return_at; /* if not 0, it then sleeps until this time and works again */
};

void expect_order(const char *expected, const struct job *jobs);

#define EXPECT_ORDER(expected, ...) expect_order(expected, (const struct job[]){__VA_ARGS__, {0}})
