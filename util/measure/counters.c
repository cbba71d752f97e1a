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

static void show_attr(const struct event *event)
{
	AUTO_BUF struct buf text = {};

	attr__describe(&event->attr, ": ", &text);
	log__debug("%s: %s", event->name, buf__string(&text));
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

static struct error *open_one(struct counters *counters, struct selection *selection,
			      struct counter counter)
{
	struct event *event = counter.event;
	int cgroup = selection->options.items[event->index].cgroup;
	int group = event->leader == event->index ? -1 : leader_fd(counters, &counter);
	u64 id;

	if ((group < 0 && event->leader != event->index) ||
	    selection->options.items[event->index].unsupported)
		return NULL;
	while ((counter.fd = perf_event__open(&event->attr, cgroup ?: counter.tid, counter.cpu,
					      group, cgroup ? PERF_FLAG_PID_CGROUP : 0)) < 0) {
		int code = errno;

		/* The thread has just ended, or the CPU has just gone offline. */
		if (code == ESRCH || (code == ENODEV && event->ids.len))
			return NULL;
		/* All counters of an event share its attr, so only the first may change it. */
		if (event->ids.len || !fallback__adjust_event(selection, event, code)) {
			struct error *err =
				open_error__explain(event, counter.tid, counter.cpu, code);

			show_attr(event);
			if (!fallback__drop_event(selection, event, code))
				return err;
			log__debug("%s", err->message);
			error__free(err);
			return NULL;
		}
	}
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
		show_attr(event);
	/* A count needs no ids, and may be repeated without end. */
	if (!selection->only_counts || !event->ids.len)
		event_list__add_id(&selection->events, event, id);
	return set_filter(&counter, options->filter);
}

static bool is_tracking_event(const struct event *event)
{
	return event__is_dummy(event) && event__is_sampled(event);
}

static struct error *open_system_wide(struct counters *counters, struct selection *selection,
				      const struct target *target, struct event *event)
{
	vec__for_each(cpu, &target->online)
		TRY(open_one(counters, selection, (struct counter){ -1, -1, *cpu, event }));
	return NULL;
}

struct error *counters__open(struct counters *counters, struct selection *selection,
			     const struct target *target, int tid)
{
	vec__for_each(event, &selection->events.all) {
		const char *own = selection->options.items[(*event)->index].cpus;
		bool system_wide = selection->options.items[(*event)->index].system_wide;
		AUTO_VEC int_vec allowed = {};

		if (system_wide) {
			TRY((*event)->ids.len ?
				    NULL :
				    open_system_wide(counters, selection, target, *event));
			continue;
		}
		/* Unless ring buffers go by CPU, one counter can follow its thread across CPUs. */
		if ((selection->only_counts || target->per_thread) && tid != -1) {
			TRY(open_one(counters, selection, (struct counter){ -1, tid, -1, *event }));
			continue;
		}
		TRY(own ? cpus__parse(own, &allowed) : NULL);
		vec__for_each(
			cpu, is_tracking_event(*event) ||
					     selection->options.items[(*event)->index].on_all_cpus ?
				     &target->online :
				     &target->cpus)
			if (!own || vec__contains(&allowed, *cpu))
				TRY(open_one(counters, selection,
					     (struct counter){ -1, tid, *cpu, *event }));
	}
	return NULL;
}

/* The members of a group start and stop with their leader. */
void counters__switch(const struct counters *counters, enum counter_action action)
{
	vec__for_each(counter, &counters->all)
		if (counter->event->leader == counter->event->index &&
		    (action == DISABLE_ALL ||
		     is_tracking_event(counter->event) == (action == ENABLE_TRACKING)))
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
