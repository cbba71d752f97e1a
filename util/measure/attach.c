// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/attach.h"

#include <sys/resource.h>
#include <unistd.h>

#include "io/file.h"
#include "sys/procfs.h"

#define SPARE_DESCRIPTORS 32
#define MAX_PASSES 8
/* A new thread shows in /proc a moment before its PERF_RECORD_FORK is written. */
#define FORK_RECORD_DELAY_US 1000

/* Returns the new RLIMIT_NOFILE. Root may raise the hard limit too, up to fs.nr_open. */
static u64 raise_descriptor_limit(void)
{
	AUTO_FREE char *ceiling = file__read_text("/proc/sys/fs/nr_open");
	struct rlimit limit = {}, highest = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	highest.rlim_cur = highest.rlim_max = ceiling ? strtoull(ceiling, NULL, 10) : 0;
	if (highest.rlim_max > limit.rlim_max && setrlimit(RLIMIT_NOFILE, &highest) == 0)
		return highest.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur;
}

/*
 * A thread that is created by one with counters inherits them, and the mmap watch gets its
 * PERF_RECORD_FORK. Any other new thread has no counters yet.
 */
static void add_missed_threads(struct mmap_watch *watch, struct target *target,
			       struct hashmap *covered)
{
	AUTO_VEC int_vec now = {};
	bool any_new = false;

	vec__for_each(pid, &target->pids)
		procfs__list_threads(*pid, &now);
	vec__for_each(tid, &now)
		any_new |= !hashmap__get(covered, *tid);
	if (any_new)
		usleep(FORK_RECORD_DELAY_US);
	mmap_watch__drain(watch, covered);
	vec__for_each(tid, &now)
		if (!hashmap__get(covered, *tid))
			vec__push(&target->tids, *tid);
}

static struct error *check_cpus(const struct selection *selection, const struct target *target)
{
	vec__for_each(event, &selection->events.all) {
		const struct event_options *options = &selection->options.items[(*event)->index];

		if (target->cpu_list && options->cpus && !(*event)->ids.len &&
		    !options->unsupported)
			return error__new(
				"'%s' can be measured only on CPU %s, which -C leaves out",
				(*event)->name, options->cpus);
	}
	return NULL;
}

struct error *attach__to_target(struct counters *counters, struct mmap_watch *watch,
				struct selection *selection, struct target *target)
{
	u64 needed = (selection->events.all.len + 1) * (target->tids.len + 2) * target->online.len;
	AUTO_HASHMAP struct hashmap covered = {};
	size_t done = 0;

	if (raise_descriptor_limit() > needed + SPARE_DESCRIPTORS &&
	    (!selection->only_counts || target->pids.len))
		mmap_watch__open(watch, target);
	counters->uprobe_keepalive = uprobe_keepalive__new(selection, target);
	for (int pass = 0; pass < MAX_PASSES && done < target->tids.len; pass++) {
		for (; done < target->tids.len; done++) {
			TRY(uprobe_keepalive__add_thread(counters->uprobe_keepalive, target,
							 target->tids.items[done]));
			TRY(counters__open(counters, selection, target, target->tids.items[done]));
			mmap_watch__add_thread(watch, target->tids.items[done]);
			hashmap__set(&covered, target->tids.items[done], true);
			mmap_watch__drain(watch, &covered);
		}
		if (target->pids.len && !target->tid_list && target__inherits(target) &&
		    watch->rings.all.len)
			add_missed_threads(watch, target, &covered);
	}
	TRY(uprobe_keepalive__start(counters->uprobe_keepalive));
	TRY(counters->all.len || target__has_cpus(target) ? check_cpus(selection, target) : NULL);
	vec__for_each(options, &selection->options)
		if (options->unsupported)
			return NULL;
	if (!counters->all.len && target__has_cpus(target))
		return error__new("none of the events can be measured on these CPUs");
	return counters->all.len ? NULL : error__new("the tasks to measure have already ended");
}
