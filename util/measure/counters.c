// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "data/attr.h"
#include "event/fallback.h"
#include "event/open-error.h"
#include "io/log.h"
#include "sys/cpus.h"
#include "sys/ring.h"

static void show_attr(const char *name, const struct perf_event_attr *attr)
{
	AUTO_BUF struct buf text = {};

	attr__describe(attr, ": ", &text);
	log__debug("%s: %s", name, buf__string(&text));
}

/* The descriptor of the group's leader on the same thread and CPU, opened shortly before. */
static int leader_fd(const struct counters *counters, const struct counter *member)
{
	for (size_t i = counters->all.len; i-- && counters->all.items[i].tid == member->tid;)
		if (counters->all.items[i].event->index == member->event->leader &&
		    counters->all.items[i].cpu == member->cpu)
			return counters->all.items[i].fd;
	return -1;
}

static struct error *set_filter(const struct counter *counter, const char *filter)
{
	if (!filter || ioctl(counter->fd, PERF_EVENT_IOC_SET_FILTER, filter) == 0)
		return NULL;
	return error__new(
		"the kernel refuses the filter '%s' for '%s'. A filter compares the event's fields, as in "
		"'count > 4 && name ~ \"a*\"'.",
		filter, counter->event->name);
}

/*
 * The kernel runs a BPF program for all perf events of a tracepoint, so it is attached to just one.
 * That is an extra event, disabled and not inherited: Linux 6.12 detaches the program when an
 * inherited copy is freed.
 */
struct error *counter__attach_program(const struct counter *beside, int program, int_vec *owned)
{
	const struct event *event = beside->event;
	struct perf_event_attr attr = { .type = event->attr.type,
					.size = event->attr.size,
					.config = event->attr.config,
					.disabled = 1 };
	int fd = perf_event__open(&attr, beside->tid, beside->cpu, -1, 0);

	if (fd >= 0)
		vec__push(owned, fd);
	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, program) == 0)
		return NULL;

	const char *hint = errno == EACCES ? ". It reads past the end of the tracepoint's fields." :
			   errno == EINVAL ? ". It is not one of the kernel's own tracepoints." :
					     "";

	return error__append(error__system("cannot attach the BPF program to '%s'", event->name),
			     "%s", hint);
}

static int open_event(const struct selection *selection, const struct counter *counter, int group)
{
	int cgroup = selection->options.items[counter->event->index].cgroup;
	struct perf_event_attr attr = counter->event->attr;

	/* It may be a member that is being tried alone. */
	attr.disabled |= group < 0 && counter->event->leader != counter->event->index;
	return perf_event__open(&attr, cgroup ?: counter->tid, counter->cpu, group,
				cgroup ? PERF_FLAG_PID_CGROUP : 0);
}

static bool is_refused_by_group(const struct selection *selection, const struct counter *counter,
				int code)
{
	if (counter->event->leader == counter->event->index || (code != EINVAL && code != ENOSPC))
		return false;

	AUTO_CLOSE int alone = open_event(selection, counter, -1);

	return alone >= 0;
}

/* Leaves ->fd negative where there is no counter to be had, but the others can go on. */
static struct error *open_with_fallbacks(struct counters *counters, struct selection *selection,
					 struct counter *counter, int group)
{
	struct event *event = counter->event;
	const struct perf_event_attr asked = event->attr;
	struct fallback fallback = { selection, event, .cpu = counter->cpu };
	bool is_misplaced = fallback__goes_to_any_pmu(&fallback);

	while (is_misplaced || (counter->fd = open_event(selection, counter, group)) < 0) {
		int code = is_misplaced ? ENOENT : errno;

		/* The thread has just ended, or the CPU has just gone offline. */
		if (code == ESRCH || (code == ENODEV && event->ids.len))
			return NULL;

		/* All counters of an event share its attr, so only the first may change it. */
		bool is_first = !event->ids.len;
		bool misfits = is_first && is_refused_by_group(selection, counter, code);

		if (misfits && fallback__adjust_group(selection, event)) {
			counters->group_has_changed = true;
			return NULL;
		}
		if (is_first && !misfits && fallback__adjust_event(&fallback, code))
			continue;

		AUTO_ERROR struct error *err =
			misfits ? open_error__explain_group(selection, event) :
				  open_error__explain(event, counter->tid, counter->cpu, code);

		show_attr(event->name, &asked);
		if (!fallback__drop_event(selection, event, code))
			return take(err);
		if (misfits)
			log__warn("%s", err->message);
		else
			log__debug("%s", err->message);
		return NULL;
	}
	fallback__finish(&fallback);
	return NULL;
}

static struct error *open_one(struct counters *counters, struct selection *selection,
			      struct counter counter)
{
	struct event *event = counter.event;
	int group = event->leader == event->index ? -1 : leader_fd(counters, &counter);
	u64 id;

	if ((group < 0 && event->leader != event->index) || counters->group_has_changed ||
	    selection->options.items[event->index].unsupported)
		return NULL;
	TRY(open_with_fallbacks(counters, selection, &counter, group));
	if (counter.fd < 0)
		return NULL;
	vec__push(&counters->all, counter);
	if (ioctl(counter.fd, PERF_EVENT_IOC_ID, &id))
		return error__system("cannot get the id of event '%s'", event->name);
	const struct event_options *options = &selection->options.items[event->index];

	if (options->prefault_program && !event->ids.len)
		TRY(counter__attach_program(&counter, options->prefault_program,
					    &counters->bpf_event_fds));
	if (options->program && !event->ids.len)
		TRY(counter__attach_program(&counter, *options->program, &counters->bpf_event_fds));
	if (!event->ids.len)
		show_attr(event->name, &event->attr);
	/* A count needs no ids, and may be repeated without end. */
	if (!selection->only_counts || !event->ids.len)
		event_list__add_id(&selection->events, event, id);
	return set_filter(&counter, options->filter);
}

static bool is_tracking_event(const struct event *event)
{
	return event__is_dummy(event) && event__is_sampled(event);
}

static struct error *open_on_cpus(struct counters *counters, struct selection *selection,
				  const struct target *target, struct counter counter)
{
	const struct event_options *options = &selection->options.items[counter.event->index];
	bool on_all =
		options->system_wide || options->on_all_cpus || is_tracking_event(counter.event);
	AUTO_VEC int_vec allowed = {};

	/* Unless ring buffers go by CPU, one counter can follow its thread across CPUs. */
	if ((selection->only_counts || target->per_thread) && counter.tid != -1)
		return open_one(counters, selection, counter);
	TRY(options->cpus ? cpus__parse(options->cpus, &allowed) : NULL);
	vec__for_each(cpu, on_all ? &target->online : &target->cpus) {
		counter.cpu = *cpu;
		if (!options->cpus || vec__contains(&allowed, *cpu))
			TRY(open_one(counters, selection, counter));
	}
	return NULL;
}

/* Closes what has been opened of the group that @leader led. Those are the latest counters. */
static void close_group(struct counters *counters, u32 leader, int tid)
{
	while (counters->all.len && vec__last(&counters->all)->event->index >= leader &&
	       (vec__last(&counters->all)->tid == tid || vec__last(&counters->all)->tid == -1)) {
		struct counter *counter = &counters->all.items[--counters->all.len];

		counter->event->ids.len = 0;
		close(counter->fd);
	}
	counters->group_has_changed = false;
}

struct error *counters__open(struct counters *counters, struct selection *selection,
			     const struct target *target, int tid)
{
	bool is_first_thread = !counters->all.len;

	for (u32 i = 0; i < selection->events.all.len;) {
		struct event *event = selection->events.all.items[i];
		bool system_wide = selection->options.items[i++].system_wide;
		u32 leader = event->leader;

		if (!system_wide || is_first_thread)
			TRY(open_on_cpus(
				counters, selection, target,
				(struct counter){ -1, system_wide ? -1 : tid, -1, event }));
		if (counters->group_has_changed) {
			close_group(counters, leader, tid);
			i = leader;
		}
	}
	return NULL;
}

static bool is_switched(const struct counter *counter, enum counter_action action)
{
	if (action == ENABLE_SYSTEM_WIDE)
		return counter->tid == -1;
	return action == DISABLE_ALL ||
	       is_tracking_event(counter->event) == (action == ENABLE_TRACKING);
}

/* The members of a group start and stop with their leader. */
void counters__switch(const struct counters *counters, enum counter_action action)
{
	vec__for_each(counter, &counters->all)
		if (counter->event->leader == counter->event->index && is_switched(counter, action))
			ioctl(counter->fd,
			      action == DISABLE_ALL ? PERF_EVENT_IOC_DISABLE :
						      PERF_EVENT_IOC_ENABLE,
			      0);
}

u64 counter__lost(const struct counter *counter, u64 *id)
{
	u64 words[5]; /* the count, perhaps two times, the id, and the losses */
	ssize_t count = counters__count_losses(counter->event) ?
				read(counter->fd, words, sizeof(words)) / (ssize_t)sizeof(u64) :
				0;

	if (count < 3)
		return 0;
	*id = words[count - 2];
	return words[count - 1];
}

void counters__close(struct counters *counters)
{
	uprobe_keepalive__free(take(counters->uprobe_keepalive));
	perf_event__close_all(&counters->bpf_event_fds);
	vec__for_each(counter, &counters->all)
		close(counter->fd);
	vec__free(&counters->all);
}
