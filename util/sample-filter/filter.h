/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which samples the user wants to see. A filter starts zeroed and owns what it has parsed. */
#pragma once

#include "data/recording.h"
#include "data/sample.h"
#include "resolve/frame-pattern.h"
#include "sample-filter/future-comms.h"
#include "sample-filter/options.h"
#include "sample-filter/time-ranges.h"

/* The value of --comms, --dsos or --symbols. */
struct name_filter {
	struct intern_table names;
	VEC(bool) has_matched; /* by name */
	bool ends_with_list;   /* the last name is the whole value, commas and all */
};

/* A name of --symbols that is also a hexadecimal number. */
struct chosen_address {
	u64 start, size;
	u32 name;
};

struct filter {
	bool is_active, has_location_filter, has_stack_filter, across_builds;
	bool hides_host, hides_guests, hides_kernel, hides_user, requires_parent;
	size_t parent_depth; /* how many innermost frames a parent is looked for in */
	/* Optional: a sample also passes if one of this many innermost frames does. */
	size_t depth;
	bool by_branch;	   /* optional: the consumer filters code, with filter__has_branch() */
	bool by_last_name; /* optional: match a thread by its last comm */
	struct name_filter comms, dsos, symbols;
	const char *symbol_part;
	VEC(struct chosen_address) addresses; /* among ->symbols */
	struct frame_pattern focus, ignore, parent;
	struct event_switch switches;
	int_vec pids, tids, cpus, socket_cpus;
	time_range_vec times;
	u32 states; /* a bit for each enum thread_state that is shown; 0 for all */
	struct future_comms future;
	VEC(u8) by_comm, by_task, by_location; /* cached enum filter_result */
};

enum filter_result {
	FILTER_UNKNOWN,
	FILTER_SHOWN,
	FILTER_HIDDEN,	     /* it still counts towards the total that shares are taken of */
	FILTER_OUT_OF_RANGE, /* of the chosen times or CPUs, as if it had not been recorded */
};

/* Whether any option leaves out a sample or a frame. */
bool filter__is_wanted(const struct filter_options *options);
/* Whether the whole recording must have been read before the filter is bound. */
bool filter__looks_ahead(const struct filter_options *options);
struct error *filter__parse(struct filter *filter, const struct filter_options *options);
/* After that, for each recording: finds its events, times and sockets, and checks its fields. */
struct error *filter__bind(struct filter *filter, const struct filter_options *options,
			   struct recording *recording);
/* After that: hides the samples of the host or of its guests, if @guests says so. */
void filter__choose_sides(struct filter *filter, const struct guest_options *guests);
/* Appends the numbers of a list of pids, which may be NULL. */
struct error *filter__parse_tasks(int_vec *tasks, const char *option, const char *list);
/* Before the records of a file, or of each batch, are replayed. */
void filter__start_pass(struct filter *filter, struct recording *recording);
static inline bool filter__has_time(const struct filter *filter, u64 time)
{
	vec__for_each(range, &filter->times)
		if (time >= range->first && time <= range->last)
			return true;
	return !filter->times.len;
}

static inline bool filter__has_cpu(const struct filter *filter, s32 cpu)
{
	return !filter->cpus.len || vec__contains(&filter->cpus, cpu);
}

bool filter__has_state(const struct filter *filter, const struct sample *sample);
/* Filters by task, time and CPU alone, which records of all types have. */
enum filter_result filter__match_task(struct filter *filter, struct threads *threads,
				      struct thread *thread, const struct sample *sample);
/* Filters by --comms alone. */
bool filter__has_comm(struct filter *filter, struct threads *threads, struct thread *thread);
/* Filters by --pid, --tid and --comms alone. @comm is the name as it is recorded. */
bool filter__has_task(struct filter *filter, s32 pid, s32 tid, const char *comm);
enum filter_result filter__match_location(struct filter *filter, struct locations *locations,
					  u32 id);
/* Whether a sample's @ip, which is at the location @id, is one of the addresses of --symbols. */
bool filter__has_address(struct filter *filter, struct locations *locations, u32 id, u64 ip);
/* Filters by host or guest, and by kernel or user space. */
bool filter__has_side(const struct filter *filter, unsigned int cpumode);
/* Filters by patterns. The @stack may be empty. */
bool filter__has_stack(struct filter *filter, struct locations *locations, u32 location,
		       const u32_vec *stack);
/* The function on @stack that --parent matches, or NULL. Of several, the innermost or the
 * outermost. */
const char *filter__find_parent(struct filter *filter, struct locations *locations,
				const u32_vec *stack, bool innermost);
/* Filters by binary, function and pattern. One end of the branch is enough for a match. */
bool filter__has_branch(struct filter *filter, struct locations *locations, u32 source, u32 target);
/* Call it when tasks and locations have been renumbered. */
void filter__clear_caches(struct filter *filter);
/* Marks the names of --symbols that the loaded binaries have, with or without samples. */
void filter__match_all_symbols(struct filter *filter, struct locations *locations);
/* Makes a filter for another thread. It borrows what was parsed, and leaves out --comms. */
void filter__fork(struct filter *fork, const struct filter *filter);
/* Takes over what the fork has matched, and frees it. */
void filter__join(struct filter *filter, struct filter *fork);
void filter__free(struct filter *filter);

/* Whether it looks at the location or the stack of a sample. */
static inline bool filter__reads_code(const struct filter *filter)
{
	return filter->has_location_filter || filter->has_stack_filter || filter->requires_parent;
}
