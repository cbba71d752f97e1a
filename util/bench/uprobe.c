// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/uprobe.h"

#include <errno.h>
#include <unistd.h>

#include "base/clock.h"
#include "sys/own-code.h"
#include "sys/pmu.h"
#include "sys/ring.h"

static OUT_OF_LINE u64 probed_function(u64 value)
{
	__asm__ volatile("" : "+r"(value));
	return value + 1;
}

static struct error *open_probe(bool is_return, int *fd)
{
	struct perf_event_attr attr = { .uprobe_path = (uintptr_t)OWN_BINARY,
					.probe_offset = own_code__file_offset(probed_function) };

	if (!pmu__type("uprobe", &attr.type))
		return error__new("this kernel has no uprobe event source; it needs "
				  "CONFIG_UPROBE_EVENTS, and sysfs at /sys");
	TRY(pmu__set_term("uprobe", "retprobe", is_return, &attr));
	*fd = perf_event__open(&attr, 0, -1, -1, 0);
	if (*fd >= 0)
		return NULL;
	if (errno == EACCES || errno == EPERM)
		return error__new("no permission to place a uprobe: that takes root%s",
				  geteuid() ? "" : " with CAP_SYS_ADMIN, and no kernel lockdown");
	return error__system("cannot place a uprobe in kperf");
}

struct error *uprobe_bench__run(void *context, struct bench_result *result)
{
	const struct uprobe_bench *bench = context;
	AUTO_CLOSE int fd = -1;

	TRY(bench->probe ? open_probe(bench->probe == BENCH_URETPROBE, &fd) : NULL);

	u64 start = clock__now();

	for (u64 calls = 0; calls < bench->loops;)
		calls = probed_function(calls);
	result->elapsed = clock__now() - start ?: 1;
	if (fd < 0)
		return NULL;
	if (read(fd, &result->count, sizeof(result->count)) != sizeof(result->count))
		return error__system("cannot read the uprobe's count");
	if (result->count != bench->loops)
		return error__new("the uprobe had %" PRIu64 " hits in %" PRIu64 " calls",
				  result->count, bench->loops);
	return NULL;
}
