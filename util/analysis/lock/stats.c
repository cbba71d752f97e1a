// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/stats.h"

#include "analysis/lock/types.h"
#include "base/text.h"

/* Those between a lock's tracepoint and its caller, whose number varies with the kernel's build. */
static const char *const lock_functions[] = {
	"perf_trace_*",
	"__traceiter_*",
	"trace_contention_*",
	"lock_acquire",
	"lock_acquired",
	"lock_contended",
	"*queued_*_slowpath",
	"_raw_*lock*",
	"__raw_*lock*",
	"do_raw_*lock*",
	"mutex_lock*",
	"_mutex_lock*",
	"__mutex_lock*",
	"ww_mutex_lock*",
	"__ww_mutex_lock*",
	"rwsem_down_*",
	"down",
	"down_read*",
	"down_write*",
	"down_interruptible",
	"down_killable",
	"down_timeout",
	"__down*",
	"___down_common",
	"percpu_down_*",
	"__percpu_down_*",
	"percpu_rwsem_wait",
	"rt_mutex_*lock*",
	"__rt_mutex_*lock*",
	"rtlock_*",
	"rt_spin_lock*",
	"rt_read_lock",
	"rt_write_lock*",
	"*rwbase_*_lock",
	NULL,
};

struct error *lock_stats__init(struct lock_stats *stats)
{
	const struct lock_stats_options *options = stats->options;

	stats->data.dsos = &stats->session->machine.dsos;
	stats->lock_frames.globs = lock_functions;
	text__split_list(&stats->arena, options->locks ?: "", &stats->locks);
	text__split_list(&stats->arena, options->functions ?: "", &stats->functions);
	if ((options->locks && !stats->locks.len) || (options->functions && !stats->functions.len))
		return error__usage("--%s-filter names nothing",
				    options->locks && !stats->locks.len ? "lock" : "callstack");
	vec__for_each(function, &stats->functions)
		*function = arena__printf(&stats->arena, "*%s*", *function);
	vec__push(&stats->functions, NULL);
	stats->chosen_frames.globs = stats->functions.items;
	return options->types ? lock_types__parse(options->types, &stats->types) : NULL;
}

const char *lock_stats__intern(struct lock_stats *stats, const char *text)
{
	return intern__get(&stats->names, intern__add_string(&stats->names, text));
}

const char *lock_stats__name(struct lock_stats *stats, const struct lock_use *use)
{
	const char *name = use->class ?: hashmap__get_pointer(&stats->lock_names, use->address);
	AUTO_BUF struct buf text = {};

	if (name)
		return name;
	kernel_data__describe(&stats->data, use->address, &text);
	name = lock_stats__intern(stats, buf__string(&text));
	hashmap__set_pointer(&stats->lock_names, use->address, (void *)name);
	return name;
}

/* The name of a structure stands for the locks inside it too. */
static bool is_chosen_lock(struct lock_stats *stats, const struct lock_use *use)
{
	vec__for_each(chosen, &stats->locks) {
		const char *rest;
		char *end;

		if (strtoull(*chosen, &end, 16) == use->address && !*end)
			return true;
		if (skip_prefix(lock_stats__name(stats, use), *chosen, &rest) &&
		    (!*rest || *rest == '+'))
			return true;
	}
	return !stats->locks.len;
}

static bool has_chosen_frame(struct lock_stats *stats, const u32_vec *frames)
{
	vec__for_each(frame, frames)
		if (frame_filter__has(&stats->chosen_frames, &stats->session->locations, *frame))
			return true;
	return false;
}

/* Without symbols, the lock's own functions would be taken for their caller. */
static bool is_caller(struct lock_stats *stats, u32 frame, size_t depth, struct lock_use *use)
{
	struct locations *locations = &stats->session->locations;

	if (depth < stats->options->stack_skip ||
	    frame_filter__has(&stats->lock_frames, locations, frame))
		return false;
	use->caller = depth || locations__get(locations, frame)->name ? frame : NO_LOCATION;
	return true;
}

/* It is near the top, so the rest of the stack need not be resolved. */
static void find_caller(struct lock_stats *stats, const struct hit *hit, struct lock_use *use)
{
	const struct cursor *chain = &hit->sample.callchain;
	unsigned int cpumode = PERF_RECORD_MISC_KERNEL;

	for (size_t at = 0, depth = 0; at < chain->left && cpumode == PERF_RECORD_MISC_KERNEL;
	     at += 8) {
		u64 address = cursor__u64_at(chain, at);

		if (!callchain__switch_context(address, &cpumode) &&
		    is_caller(stats, session__locate_in_kernel(stats->session, address), depth++,
			      use))
			return;
	}
}

static void find_stack(struct lock_stats *stats, const struct hit *hit, struct lock_use *use)
{
	const u32_vec *frames = hit__physical_stack(hit__locate(hit));
	size_t first = 0;

	use->is_hidden = stats->options->functions && !has_chosen_frame(stats, frames);
	while (first < frames->len && !is_caller(stats, frames->items[first], first, use))
		first++;
	if (stats->options->by_stack && first < frames->len)
		use->stack = 1 + intern__add(&stats->stacks, frames->items + first,
					     min(frames->len - first, stats->options->max_stack) *
						     sizeof(u32));
}

void lock_stats__locate(struct lock_stats *stats, const struct hit *hit, struct lock_use *use)
{
	const struct lock_stats_options *options = stats->options;

	use->caller = NO_LOCATION;
	use->is_hidden = (options->types && !vec__contains(&stats->types, use->type)) ||
			 !is_chosen_lock(stats, use);
	if (use->is_hidden)
		return;
	if (options->by_stack || options->functions)
		find_stack(stats, hit, use);
	else if (options->grouping == LOCKS_BY_CALLER)
		find_caller(stats, hit, use);
}

static struct lock_row *find_row(struct lock_stats *stats, const struct lock_use *use)
{
	u64 key[2] = {};
	u32 id;

	switch (stats->options->grouping) {
	case LOCKS_BY_CALLER:
		key[0] = (u64)use->caller << 32 | use->stack;
		key[1] = use->type;
		break;
	case LOCKS_BY_THREAD:
		key[0] = use->task;
		key[1] = (u32)use->waiter.tid;
		break;
	case LOCKS_BY_HOLDER:
		key[0] = use->holder.comm ? (u32)use->holder.tid : UINT64_MAX;
		break;
	case LOCKS_BY_ADDRESS:
	case LOCKS_BY_NAME:
		key[0] = (uintptr_t)use->class;
		key[1] = use->class && stats->options->grouping == LOCKS_BY_NAME ? 0 : use->address;
		break;
	}
	if (intern__insert(&stats->keys, key, sizeof(key), &id))
		vec__push(&stats->rows, { .first = *use });
	return &stats->rows.items[id];
}

static void add_holder(struct lock_stats *stats, struct lock_row *row, const struct lock_use *use)
{
	u64 key = (u64)(row - stats->rows.items) << 32 | (u32)use->holder.tid;
	u32 id;

	if (intern__insert(&stats->holder_keys, &key, sizeof(key), &id))
		vec__push(&stats->holder_totals, 0);
	stats->holder_totals.items[id] += use->wait;
	if (stats->holder_totals.items[id] >= row->top_holder_total) {
		row->top_holder = use->holder;
		row->top_holder_total = stats->holder_totals.items[id];
	}
}

void lock_stats__add(struct lock_stats *stats, const struct lock_use *use)
{
	if (use->is_hidden)
		return;

	struct lock_row *row = find_row(stats, use);

	row->first.waiter = use->waiter;
	row->has_many_locks |=
		use->class ? use->class != row->first.class : use->address != row->first.address;
	row->acquired += use->is_acquired;
	if (!use->is_contended)
		return;
	row->min = row->contended++ ? min(row->min, use->wait) : use->wait;
	row->max = max(row->max, use->wait);
	row->total += use->wait;
	if (use->holder.comm)
		add_holder(stats, row, use);
}

void lock_stats__free(struct lock_stats *stats)
{
	vec__free(&stats->rows);
	intern__free(&stats->keys);
	intern__free(&stats->stacks);
	intern__free(&stats->names);
	intern__free(&stats->holder_keys);
	vec__free(&stats->holder_totals);
	frame_filter__free(&stats->lock_frames);
	frame_filter__free(&stats->chosen_frames);
	vec__free(&stats->types);
	vec__free(&stats->locks);
	vec__free(&stats->functions);
	kernel_data__free(&stats->data);
	hashmap__free(&stats->lock_names);
	arena__free(&stats->arena);
}
