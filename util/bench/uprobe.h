/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a uprobe adds to a call of a function of kperf's own. The probe belongs to a perf event of
 * this thread, so it is not in tracefs, reaches no other process, and goes with the descriptor.
 */
#pragma once

#include "base/error.h"
#include "bench/result.h"

enum bench_probe {
	BENCH_NO_PROBE,
	BENCH_UPROBE,
	BENCH_URETPROBE
};

struct uprobe_bench {
	enum bench_probe probe;
	u64 loops;
};

/* It takes a struct uprobe_bench, and fails unless each call was a hit. */
struct error *uprobe_bench__run(void *bench, struct bench_result *result);
