/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How fast one function copies or fills a buffer that is already in memory. */
#pragma once

#include "base/error.h"
#include "bench/mem-functions.h"
#include "bench/result.h"

struct mem_bench {
	const struct mem_function *function;
	bool copies;
	const char *size_text; /* as it was typed */
	u64 size, loops;
	u64 chunk_size; /* of each call; 0 for the whole buffer */
	u64 page_size;	/* 0 for ordinary pages */
	bool cycles;	/* they are counted into the result's ->count */
};

/* It takes a struct mem_bench. */
struct error *mem_bench__run(void *bench, struct bench_result *result);
