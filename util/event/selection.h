/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The events that a user asks for, from their text to their attrs. The selection owns them. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "binary/guest-files.h"
#include "data/event.h"
#include "event/sampling-terms.h"
#include "event/target.h"
#include "sys/tracefs.h"

/* Times that stat takes itself, and shows as events. */
enum tool_event {
	TOOL_NONE,
	TOOL_DURATION,
	TOOL_USER_TIME,
	TOOL_SYSTEM_TIME,
	TOOL_EVENT_COUNT
};

extern const char *const tool_event_names[TOOL_EVENT_COUNT];

/* What is known of one event beyond its attr. */
struct event_options {
	bool levels_given;  /* u, k or h */
	bool sides_given;   /* G or H */
	bool most_precise;  /* P */
	u8 precision;	    /* the number of p's */
	bool in_weak_group; /* W */
	bool is_default;
	bool is_uprobe, is_uretprobe;
	bool unwinds;	    /* as in struct sampling */
	bool system_wide;   /* it is opened on every CPU for all tasks, whatever the target */
	bool on_all_cpus;   /* even with -C */
	bool excludes_self; /* its samples of kperf itself are not recorded */
	bool has_no_stack;  /* even with -g */
	const char *filter; /* of a tracepoint; may be NULL */
	const char *pmu;    /* where its name gives one; may be NULL */
	const char *cpus;   /* the only ones that have its PMU, or that of its group; may be NULL */
	const char *merged_name; /* see event/pmu-instances.h; may be NULL */
	bool is_hybrid;		 /* it is the copy for one kind of core */
	bool is_uncore;		 /* it counts for a package or a device, whichever task runs */
	int cgroup;		 /* a descriptor; 0 for none */
	const int *program;	 /* the descriptor of a BPF program that filters it; may be NULL */
	int prefault_program;	 /* one to run before that; 0 for none */
	const char *tracepoint;	 /* "SYSTEM:EVENT" */
	const char *labels;	 /* of a probe, as in probe-fields/probe-label.h; may be NULL */
	const char *unit;	 /* of its count times @scale, where sysfs gives one; may be NULL */
	double scale;		 /* 0 for none */
	u64 default_period;	 /* from the table of its maker; 0 for none */
	bool unsupported;	 /* the kernel has refused to count it */
	struct sampling_terms terms;

	/* Only for counting. */
	enum tool_event tool;
	const char *cgroup_name; /* may be NULL */
	bool stays_merged;	 /* a metric needs its sum over the kinds of core */
	bool per_core;		 /* the term percore */
};

struct selection {
	struct event_list events;
	VEC(struct event_options) options; /* by event index */
	struct tracefs tracefs;		   /* open once there is a tracepoint */
	struct vendor_tables *tables;	   /* from selection__tables() */
	struct arena arena;
	struct deferred_values *deferred;  /* not owned; NULL if the kernel fetches all values */
	const struct extension *extension; /* not owned; may be NULL */
	bool only_counts;		   /* no samples are taken */
	const char *core_pmu;		   /* the only kind of core to count on; may be NULL */
	const int_vec *cpus;	     /* of -C, whose kinds of core are the only ones; may be NULL */
	struct guest_options guests; /* its sides are those of an event without :G or :H */
};

/* Appends the items of one -e, copied into @arena. */
struct error *selection__split(struct arena *arena, const char *text, string_vec *items);
/* Those of the CPU's maker, which are read on first use. */
struct vendor_tables *selection__tables(struct selection *selection);
/* Adds the events of one -e. */
struct error *selection__parse(struct selection *selection, const char *text);
/* Makes the events of one tracepoint use another, under their own names. */
struct error *selection__redirect(struct selection *selection, const char *from, const char *to);
struct event *selection__add(struct selection *selection, const char *name,
			     const struct perf_event_attr *attr);
struct error *selection__add_default(struct selection *selection);
/* Adds the default event if there is none, and completes every attr. */
struct error *selection__configure(struct selection *selection, const struct sampling *sampling,
				   const struct target *target);
/* Confines one event to a cgroup. The target must be whole CPUs. */
struct error *event_options__set_cgroup(struct event_options *options, const char *name,
					const struct target *target);
/* The names go in order to the events from @first to @end. An empty one skips one, a single one is
 * for all. */
struct error *selection__assign_cgroups(struct selection *selection, const char *names,
					size_t first, size_t end, const struct target *target);
bool selection__samples_kernel(const struct selection *selection);
/* Whether any event goes to ring buffers that are overwritten. */
bool selection__overwrites(const struct selection *selection);
void selection__free(struct selection *selection);
