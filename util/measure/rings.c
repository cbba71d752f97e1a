// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/rings.h"

#include <ctype.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"
#include "sys/kernel.h"
#include "ustack/stack-trim.h"

/* By default a ring is as large as this budget for all of them allows, within these bounds. */
#define BUDGET (64 << 20)
#define USUAL_SIZE (4 << 20)
#define SMALLEST_DEFAULT (512 << 10)
#define LARGEST (4ULL << 30)
/* Samples with a copy of the stack get room for this many, within a larger budget. */
#define TIMED_SAMPLES 512
#define HITS 2048
#define STACK_BUDGET (1ULL << 30)
#define MEMORY_SHARE 16
/* A large ring is for bursts, so it is not left to fill by half. */
#define LATEST_WAKEUP (2 << 20)

static size_t size_within(u64 wanted, u64 budget, size_t cpus)
{
	size_t size = SMALLEST_DEFAULT;

	while (size < wanted && 2 * size * cpus <= budget)
		size *= 2;
	return size;
}

static size_t default_pages(const struct event_list *events, size_t cpus)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize(), wanted = 0;

	vec__for_each(event, &events->all)
		wanted = max(wanted, (u64)(*event)->attr.sample_stack_user *
					     ((*event)->attr.freq ? TIMED_SAMPLES : HITS));
	return max(size_within(USUAL_SIZE, BUDGET, cpus),
		   size_within(wanted, min(STACK_BUDGET, memory / MEMORY_SHARE), cpus)) /
	       getpagesize();
}

static struct error *open_holders(struct rings *rings, const struct perf_event_attr *model,
				  const struct target *target, size_t pages)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = model->use_clockid,
		.clockid = model->clockid,
		.write_backward = model->write_backward,
		.watermark = 1,
		.wakeup_watermark = model->watermark ?
					    model->wakeup_watermark :
					    min(pages * getpagesize() / 2, LATEST_WAKEUP),
	};

	vec__for_each(cpu, &target->online) {
		int fd = perf_event__open(&attr, 0, *cpu, -1, 0);

		if (fd < 0)
			return error__system("cannot create a ring buffer for CPU %d", *cpu);
		vec__push(&rings->all, { .fd = fd, .cpu = *cpu });
	}
	return NULL;
}

static int map_all(struct rings *rings, size_t pages, bool backward)
{
	vec__for_each(ring, &rings->all)
		if (!ring__map(&ring->ring, ring->fd, pages, backward))
			return errno;
	return 0;
}

static struct error *cannot_map(size_t pages, size_t count, int code)
{
	struct error *err = error__new("cannot map %zu ring buffers of %zu KiB: ", count,
				       pages * getpagesize() / 1024);

	if (code != EPERM)
		return error__append(err, "%s. Use a smaller -m.", strerror(code));
	return error__append(err,
			     "that is more locked memory than kernel.perf_event_mlock_kb (%ld) and "
			     "ulimit -l allow. Use a smaller -m.",
			     kernel__setting("perf_event_mlock_kb", 0));
}

static struct error *create(struct rings *rings, const struct perf_event_attr *model,
			    const struct target *target, size_t pages, bool may_shrink)
{
	for (;; pages /= 2) {
		TRY(open_holders(rings, model, target, pages));

		int code = map_all(rings, pages, model->write_backward);

		if (!code)
			return NULL;
		rings__close(rings);
		if (!may_shrink || pages == 1 || (code != EPERM && code != ENOMEM))
			return cannot_map(pages, target->online.len, code);
	}
}

struct error *rings__create(struct rings *rings, const struct perf_event_attr *model,
			    const struct target *target, size_t pages)
{
	return create(rings, model, target, pages, false);
}

struct error *rings__open(struct rings *rings, const struct counters *counters,
			  const struct event_list *events, const struct target *target,
			  size_t pages, bool overwritten)
{
	AUTO_HASHMAP struct hashmap by_cpu = {};
	const struct perf_event_attr *model = NULL;

	vec__for_each(counter, &counters->all)
		if (counter->event->attr.write_backward == overwritten)
			model = &counter->event->attr;
	if (!model)
		return NULL;
	TRY(create(rings, model, target, pages ?: default_pages(events, target->online.len),
		   !pages));
	vec__for_each(event, &events->all)
		if (event__is_unwound(*event))
			rings->events = events;
	log__debug("Each CPU's ring buffer has %zu pages",
		   rings->all.items->ring.size / getpagesize());
	vec__for_each(ring, &rings->all)
		hashmap__set(&by_cpu, ring->cpu, ring->fd + 1ULL);
	vec__for_each(counter, &counters->all)
		if (counter->event->attr.write_backward == overwritten &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT,
			  hashmap__get(&by_cpu, counter->cpu) - 1))
			return error__system("cannot connect '%s' to its ring buffer",
					     counter->event->name);
	return NULL;
}

void rings__connect(const struct rings *rings, const struct perf_event_attr *attr, int tid,
		    int_vec *fds)
{
	vec__for_each(ring, &rings->all) {
		int fd = perf_event__open(attr, tid, ring->cpu, -1, 0);

		if (fd >= 0)
			ioctl(*vec__push(fds, fd), PERF_EVENT_IOC_SET_OUTPUT, ring->fd);
	}
}

struct trimmer {
	const struct event_list *events;
	struct buf *out;
};

static void add_trimmed(void *context, struct cursor bytes)
{
	const struct trimmer *trimmer = context;
	struct record record;

	if (record__read(&bytes, trimmer->events, &record))
		stack_trim__add_record(trimmer->out, &record);
}

void rings__drain(struct rings *rings, struct buf *out)
{
	vec__for_each(ring, &rings->all) {
		if (ring->ring.backward)
			ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 1);
		if (rings->events)
			ring__read(&ring->ring, add_trimmed,
				   &(struct trimmer){ rings->events, out });
		else
			ring__drain(&ring->ring, out);
		if (ring->ring.backward)
			ioctl(ring->fd, PERF_EVENT_IOC_PAUSE_OUTPUT, 0);
	}
}

void rings__close(struct rings *rings)
{
	vec__for_each(ring, &rings->all) {
		ring__unmap(&ring->ring);
		close(ring->fd);
	}
	vec__free(&rings->all);
}

struct error *rings__parse_size(void *value, const char *text)
{
	u64 page = getpagesize(), amount;
	size_t *pages = value;

	if (!text__to_size(text, &amount) || !amount)
		return error__usage("-m takes a number of pages or a size such as 4M, not '%s'",
				    text);
	if (!isdigit((u8)text[strlen(text) - 1]))
		amount = (amount - 1) / page + 1;
	if (amount > LARGEST / page)
		return error__usage("-m %s is more than the limit of %llu GiB", text,
				    LARGEST >> 30);
	for (*pages = 1; *pages < amount;)
		*pages *= 2;
	return NULL;
}
