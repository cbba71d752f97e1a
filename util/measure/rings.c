// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/rings.h"

#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "io/log.h"
#include "ustack/stack-trim.h"

/* A ring buffer has the preferred size by default, unless all together would exceed the budget. */
#define BUDGET (64 << 20)
#define PREFERRED_SIZE (4 << 20)
#define MIN_DEFAULT_SIZE (512 << 10)
#define LARGEST (4ULL << 30)
/* With user stack dumps it has room for this many samples, within a larger budget. */
#define FREQUENCY_SAMPLES 512
#define PERIOD_SAMPLES 2048
#define STACK_BUDGET (1ULL << 30)
#define MEMORY_SHARE 16

static size_t size_within(u64 wanted, u64 budget, size_t cpus)
{
	size_t size = MIN_DEFAULT_SIZE;

	while (size < wanted && 2 * size * cpus <= budget)
		size *= 2;
	return size;
}

static size_t default_pages(const struct event_list *events, size_t cpus)
{
	u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * getpagesize(), wanted = 0;

	vec__for_each(event, &events->all)
		wanted = max(wanted,
			     (u64)(*event)->attr.sample_stack_user *
				     ((*event)->attr.freq ? FREQUENCY_SAMPLES : PERIOD_SAMPLES));
	return max(size_within(PREFERRED_SIZE, BUDGET, cpus),
		   size_within(wanted, min(STACK_BUDGET, memory / MEMORY_SHARE), cpus)) /
	       getpagesize();
}

static struct error *connect_counters(const struct ring_set *set, const struct counters *counters,
				      bool by_thread, bool overwritten)
{
	AUTO_HASHMAP struct hashmap fds = {};

	for (size_t i = 0; i < set->all.len; i++)
		hashmap__set(&fds, by_thread ? set->all.items[i].tid : set->all.items[i].cpu,
			     set->fds.items[i] + 1ULL);
	vec__for_each(counter, &counters->all) {
		u64 fd = hashmap__get(&fds, by_thread ? counter->tid : counter->cpu);

		/* A thread that has just ended has no ring buffer. */
		if (counter->event->attr.write_backward == overwritten && (fd || !by_thread) &&
		    ioctl(counter->fd, PERF_EVENT_IOC_SET_OUTPUT, fd - 1))
			return error__system("cannot connect '%s' to its ring buffer",
					     counter->event->name);
	}
	return NULL;
}

struct error *rings__open(struct rings *rings, const struct counters *counters,
			  const struct event_list *events, const struct target *target,
			  size_t pages, bool overwritten)
{
	const struct perf_event_attr *model = NULL;
	struct ring_set *set = &rings->set;

	vec__for_each(counter, &counters->all)
		if (counter->event->attr.write_backward == overwritten)
			model = &counter->event->attr;
	if (!model)
		return NULL;

	const int_vec *places = target->per_thread ? &target->tids : &target->online;

	TRY((target->per_thread ? ring_set__open_for_threads : ring_set__open)(
		set, model, places, pages ?: default_pages(events, places->len), !pages));
	if (!set->all.len)
		return error__new("the tasks to measure have already ended");
	vec__for_each(event, &events->all)
		if (event__is_unwound(*event))
			rings->events = events;
	log__debug("Each %s's ring buffer has %zu pages", target->per_thread ? "thread" : "CPU",
		   set->all.items->ring.size / getpagesize());
	return connect_counters(set, counters, target->per_thread, overwritten);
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

void rings__drain_one(struct rings *rings, size_t index, struct buf *out)
{
	if (rings->events)
		ring_set__read_one(&rings->set, index, add_trimmed,
				   &(struct trimmer){ rings->events, out });
	else
		ring_set__read_one(&rings->set, index, ring__append_record, out);
}

void rings__drain(struct rings *rings, struct buf *out)
{
	for (size_t i = 0; i < rings->set.all.len; i++)
		rings__drain_one(rings, i, out);
}

void rings__close(struct rings *rings)
{
	ring_set__close(&rings->set);
}

static struct error *parse_pages(const char *text, size_t *pages)
{
	u64 page = getpagesize(), amount;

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

/* A second size is that of the AUX area, which only the events of hardware traces have. */
struct error *rings__parse_size(void *pages, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text);
	char *aux = copy;
	const char *data = strsep(&aux, ",");

	TRY(aux ? parse_pages(aux, &(size_t){ 0 }) : NULL);
	return *data || !aux ? parse_pages(data, pages) : NULL;
}
