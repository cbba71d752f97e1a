/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Lines for kprobe_events and uprobe_events, before they are named and written. The list owns the
 * definitions and their strings.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"
#include "probe/spec/call-step.h"

/* The kernel's upper limit for the maxactive of a kretprobe. */
#define MAXACTIVE_MAX 4096

struct probe_def {
	bool is_uprobe, is_return;
	const char *path;      /* a uprobe's file */
	const char *location;  /* what follows the path, or all of a kprobe's */
	const char *arguments; /* each with a space before it */
	const char *frame;     /* of a return with parameters: the fetches of call-step.h */
	const char *labels;    /* of their fields, as in probe-fields/probe-label.h; may be NULL */
	const char *description; /* for people: "on f in PATH with x" */
	const char *function;
	const char *refusal_reason; /* why the kernel will refuse it, if that is known beforehand */
	u32 max_active;		    /* a kretprobe's maxactive; 0 for MAXACTIVE_MAX */

	const char *group, *wanted_name;
	bool name_is_fixed;    /* the user gave it or can guess it, so a clash is an error */
	bool is_named;	       /* the user gave it */
	bool force;	       /* as -f, for this one */
	bool is_from_glob;     /* so its event is left out if the kernel refuses one of its sites */
	bool may_be_partial;   /* its event is kept in that case */
	bool saves_parameters; /* it is the entry for a return probe, and takes no samples */
	bool has_program;      /* it comes from a BPF object */
	u32 spec;	       /* the sites of one spec have the same number */
	u32 event_number;      /* and so do the sites of one event */
	u32 point;	       /* and those of one function */
	enum call_step step;
	const char *event; /* once it has been named */
	bool skipped;
};

struct probe_defs {
	VEC(struct probe_def) all;
	u32 spec_count, event_count, point_count;
	struct arena arena;
};

#define AUTO_PROBE_DEFS GUARD(probe_defs__free)

void probe_defs__free(struct probe_defs *defs);

/* The labels on which all the sites of @def's event agree, in @arena. */
const char *probe_defs__labels(const struct probe_defs *defs, const struct probe_def *def,
			       struct arena *arena);
/* How many definitions, from @first on, are sites of one event. */
size_t probe_defs__count_in_event(const struct probe_defs *defs, const struct probe_def *first);
/* Whether it has a DEFERRED_FETCH. */
bool probe_def__defers(const struct probe_def *def);
/* Only this part of a uprobe's address is independent of where the file is mapped. */
#define PAGE_OFFSET_MASK 0xfff
u32 probe_def__page_offset(const struct probe_def *def);
/* The line for tracefs, with this group, event and path. The caller frees it. */
char *probe_def__command(const struct probe_def *def, const char *group, const char *event,
			 const char *path);
