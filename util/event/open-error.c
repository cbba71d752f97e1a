// SPDX-License-Identifier: GPL-2.0-or-later
#include "event/open-error.h"

#include <errno.h>
#include <sys/resource.h>
#include <unistd.h>

#include "data/attr.h"
#include "sys/kernel.h"
#include "sys/pmu.h"
#include "sys/procfs.h"

#define IBS_LEAST_PERIOD 144

static struct error *not_permitted(const struct event *event, int tid)
{
	long paranoid = kernel__setting("perf_event_paranoid", 2);
	AUTO_ARENA struct arena arena = {};
	const char *lockdown = kernel__lockdown(&arena);
	const char *verb = event__is_sampled(event) ? "sample" : "count";
	struct proc_task task;

	if (!geteuid() && lockdown)
		return error__new("cannot open '%s': the kernel is in %s lockdown", event->name,
				  lockdown);
	if (!geteuid())
		return error__new(
			"cannot open '%s': the kernel refuses even root. In a container, it takes "
			"CAP_PERFMON and a seccomp profile that allows perf_event_open.",
			event->name);
	if (paranoid > 2)
		return error__new(
			"cannot %s at all: kernel.perf_event_paranoid is %ld. Run as root, or "
			"have it set to 2 or less.",
			verb, paranoid);
	if (tid == -1 && paranoid > 0)
		return error__new(
			"cannot %s whole CPUs: kernel.perf_event_paranoid is %ld. Run as root, "
			"or give a command or -p in place of -a.",
			verb, paranoid);
	if (event->attr.namespaces)
		return error__new("--namespaces takes root or CAP_PERFMON");
	if (event__has(event, PERF_SAMPLE_PHYS_ADDR) && paranoid > 1)
		return error__new("cannot sample physical addresses: kernel.perf_event_paranoid is "
				  "%ld. Run as root.",
				  paranoid);
	if (tid > 0 && procfs__read_task(tid, &arena, &task) && task.uid != getuid())
		return error__new("cannot %s task %d: it belongs to another user. Run as root.",
				  verb, tid);
	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		return error__new(
			"cannot %s the tracepoint '%s': kernel.perf_event_paranoid is %ld. "
			"Run as root.",
			verb, event->name, paranoid);
	if (!event->attr.exclude_kernel && paranoid > 1)
		return error__new(
			"cannot %s the kernel: kernel.perf_event_paranoid is %ld. Run as root, "
			"or use -e %.*s:u.",
			verb, paranoid, (int)strcspn(event->name, ":"), event->name);
	return error__new(
		"cannot open '%s': permission denied, with kernel.perf_event_paranoid at %ld. "
		"Run as root.",
		event->name, paranoid);
}

static const char *invalid_cause(const struct event *event)
{
	AUTO_FREE char *pmu = xstrndup(event->name, strcspn(event->name, "/"));
	const struct perf_event_attr *attr = &event->attr;

	if (attr->type == PERF_TYPE_TRACEPOINT)
		return "the kernel cannot measure this tracepoint, or cannot arm its probe";
	if (attr->sample_period && pmu__is_uncore(pmu))
		return "an uncore event cannot be sampled; 'kperf stat' counts it";
	if (starts_with(pmu, "ibs_") && (attr->exclude_kernel || attr->exclude_user))
		return "before Linux 6.14, IBS cannot sample only user space or only the kernel";
	if (starts_with(pmu, "ibs_") && !attr->freq && attr->sample_period < IBS_LEAST_PERIOD)
		return "its period is too short for IBS";
	return "the kernel rejects its settings; -v shows them";
}

static const char *cause(const struct event *event, int code)
{
	const struct perf_event_attr *attr = &event->attr;
	bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;

	switch (code) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (attr->precise_ip)
			return "the CPU cannot sample it precisely, and so cannot tell what it accesses";
		if (attr__extended_type(attr))
			return "this kind of core has no such counter; name the PMU of one that has";
		return is_tracepoint ?
			       "the kernel could not switch it on; its probe may have been removed" :
			       "this machine has no such counter; virtual machines often have none. "
			       "cpu-clock works everywhere";
	case EOPNOTSUPP:
		return attr->branch_sample_type ?
			       "it has no record of branches on this machine" :
		       attr->precise_ip ?
			       "the CPU cannot sample it precisely, and so cannot tell what it accesses" :
			       "its counter cannot be sampled, only counted";
	case ENODATA:
		return "mem-loads-aux must lead its group on this CPU, as it does in 'kperf mem record'";
	case EBUSY:
		return "another user holds its counter exclusively";
	case ENOSPC:
		return "there are not enough hardware breakpoints or counters";
	case ENOSYS:
		return "this kernel has no perf events (CONFIG_PERF_EVENTS)";
	case EOVERFLOW:
		return "its stacks are deeper than kernel.perf_event_max_stack allows";
	case EINVAL:
		if (attr->defer_callchain)
			return "the kernel rejects its settings, and --call-graph fp,defer needs Linux 6.19";
		return invalid_cause(event);
	case E2BIG:
		return "one of its settings, such as config3, is newer than this kernel";
	default:
		return strerror(code);
	}
}

struct error *open_error__explain(const struct event *event, int tid, int cpu, int code)
{
	struct rlimit limit = {};

	if (code == EACCES || code == EPERM)
		return not_permitted(event, tid);
	if (code == EMFILE && getrlimit(RLIMIT_NOFILE, &limit) == 0)
		return error__new(
			"cannot open '%s': each event takes a descriptor for each thread and CPU, "
			"and the limit is %llu. Raise ulimit -n, or use -a.",
			event->name, (unsigned long long)limit.rlim_cur);
	return error__coded(code, "cannot open '%s'%s: %s", event->name,
			    cpu > 0 && event->ids.len ? " on every CPU" : "", cause(event, code));
}

struct error *open_error__explain_group(const struct selection *selection,
					const struct event *member)
{
	const struct event *leader = selection->events.all.items[member->leader];

	return error__new(
		"'%s' does not fit in the group of '%s': a group is on one PMU, and needs a counter for each of its events.%s",
		member->name, leader->name,
		event__has(leader, PERF_SAMPLE_READ) ? "" :
						       " With {...}:W it is split if need be.");
}
