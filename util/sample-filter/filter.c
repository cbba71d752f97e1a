// SPDX-License-Identifier: GPL-2.0-or-later
#include "sample-filter/filter.h"

#include <ctype.h>

#include "base/text.h"
#include "data/thread-state.h"
#include "data/topology.h"
#include "elf/stable-names.h"
#include "sys/cpus.h"

#define DEFAULT_PARENT "^sys_|^do_page_fault"

static void add_name(struct intern_table *names, const char *name)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, name);
	intern__add(names, safe.data, safe.len);
}

static struct error *read_names(struct intern_table *names, const char *path)
{
	AUTO_BUF struct buf text = {};

	TRY(file__read_lines(path, &text));
	for (char *rest = buf__string(&text), *line; (line = text__next_line(&rest));)
		add_name(names, line);
	return NULL;
}

static struct error *parse_names(struct name_filter *filter, const char *option, const char *list)
{
	struct intern_table *names = &filter->names;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};
	const char *path;

	if (!list)
		return NULL;
	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		if (skip_prefix(*item, "file://", &path))
			TRY(read_names(names, path));
		else
			add_name(names, *item);
	}
	/* A C++ name may have commas of its own. */
	filter->ends_with_list = items.len > 1;
	if (filter->ends_with_list)
		add_name(names, list);
	vec__resize(&filter->has_matched, intern__count(names));
	return intern__count(names) ? NULL : error__usage("%s names nothing", option);
}

static struct error *parse_addresses(struct filter *filter, u64 size)
{
	for (u32 id = 0; id < intern__count(&filter->symbols.names); id++) {
		const char *name = intern__get(&filter->symbols.names, id);
		char *end;
		u64 start = strtoull(name, &end, 16);

		if (isxdigit((u8)*name) && !*end)
			vec__push(&filter->addresses, { start, size ?: 1, id });
	}
	return size && !filter->addresses.len ?
		       error__usage("--addr-range needs an address in -S") :
		       NULL;
}

struct error *filter__parse_tasks(int_vec *tasks, const char *option, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};
	u64 number;

	if (!list)
		return NULL;
	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		if (!text__to_u64(*item, &number) || number > INT32_MAX)
			return error__usage("%s takes numbers, not '%s'", option, *item);
		vec__push(tasks, (int)number);
	}
	return tasks->len ? NULL : error__usage("%s names nothing", option);
}

static struct error *parse_states(struct filter *filter, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec items = {};

	text__split_list(&arena, list, &items);
	vec__for_each(item, &items) {
		enum thread_state state = THREAD_RUNNING;

		while (state < THREAD_STATE_COUNT && !streq(*item, thread_state__name(state)))
			state++;
		if (state == THREAD_STATE_COUNT)
			return error__usage(
				"--state takes running, runnable, sleeping or io, not '%s'", *item);
		filter->states |= 1U << state;
	}
	return filter->states ? NULL : error__usage("--state names nothing");
}

bool filter__has_state(const struct filter *filter, const struct sample *sample)
{
	return !filter->states || filter->states >> sample__thread_state(sample) & 1;
}

bool filter__is_wanted(const struct filter_options *options)
{
	return options->comms || options->dsos || options->symbols || options->symbol_part ||
	       options->pids || options->tids || options->cpus || options->socket ||
	       options->times || options->states || options->focus || options->ignore ||
	       options->hide || options->ignored_callees || options->requires_parent ||
	       options->switches.on || options->switches.off || options->hides_kernel ||
	       options->hides_user || options->hides_unresolved;
}

bool filter__looks_ahead(const struct filter_options *options)
{
	return options->comms || (options->times && time_ranges__are_relative(options->times));
}

static struct error *parse_patterns(struct filter *filter, const struct filter_options *options)
{
	TRY(frame_pattern__compile(&filter->focus, "--focus", options->focus,
				   FUNCTION_AND_BINARY_NAMES));
	TRY(frame_pattern__compile(&filter->ignore, "--ignore", options->ignore,
				   FUNCTION_AND_BINARY_NAMES));
	return frame_pattern__compile(&filter->parent, "--parent",
				      options->parent ?: DEFAULT_PARENT, FUNCTION_NAMES);
}

struct error *filter__parse(struct filter *filter, const struct filter_options *options)
{
	filter->has_location_filter = options->dsos || options->symbols || options->symbol_part;
	filter->has_stack_filter = options->focus || options->ignore;
	filter->is_active = filter__is_wanted(options);
	filter->requires_parent = options->requires_parent;
	filter->parent_depth = SIZE_MAX;
	filter->symbol_part = options->symbol_part;
	filter->hides_kernel = options->hides_kernel;
	filter->hides_user = options->hides_user;
	TRY(parse_patterns(filter, options));
	filter->across_builds = options->across_builds;
	TRY(parse_names(&filter->comms, "--comms", options->comms));
	TRY(parse_names(&filter->dsos, "--dsos", options->dsos));
	TRY(parse_names(&filter->symbols, "--symbols", options->symbols));
	TRY(parse_addresses(filter, options->address_range));
	TRY(filter__parse_tasks(&filter->pids, "--pid", options->pids));
	TRY(filter__parse_tasks(&filter->tids, "--tid", options->tids));
	TRY(options->cpus ? cpus__parse(options->cpus, &filter->cpus) : NULL);
	return options->states ? parse_states(filter, options->states) : NULL;
}

struct error *filter__bind(struct filter *filter, const struct filter_options *options,
			   struct recording *recording)
{
	filter->socket_cpus.len = filter->times.len = 0;
	TRY(event_switch__init(&filter->switches, &options->switches, &recording->events));
	TRY(options->socket ?
		    topology__cpus_of_socket(recording, options->socket, &filter->socket_cpus) :
		    NULL);
	if (options->comms || options->pids || options->tids)
		TRY(recording__require(recording, PERF_SAMPLE_TID, "task to choose by"));
	if (options->cpus)
		TRY(recording__require(recording, PERF_SAMPLE_CPU,
				       "CPU to choose by. Record with -a, -C or -R."));
	TRY(options->states ? recording__require_states(recording) : NULL);
	if (options->times) {
		TRY(time_ranges__parse(&filter->times, options->times, recording));
		TRY(recording__require(recording, PERF_SAMPLE_TIME, "time to choose by"));
	}
	return NULL;
}

static bool is_given(const struct name_filter *filter)
{
	return intern__count(&filter->names);
}

/* The forks of a filter share these marks. Returns true. */
static bool mark_as_matched(struct name_filter *filter, u32 name)
{
	__atomic_store_n(&filter->has_matched.items[name], true, __ATOMIC_RELAXED);
	return true;
}

static bool matches_start(struct name_filter *filter, const char *name, size_t length)
{
	u32 id;

	return intern__find(&filter->names, name, length, &id) && mark_as_matched(filter, id);
}

static bool matches(struct name_filter *filter, const char *name)
{
	return !is_given(filter) || (name && matches_start(filter, name, strlen(name)));
}

void filter__choose_sides(struct filter *filter, const struct guest_options *guests)
{
	filter->hides_host = guests->excludes_host;
	filter->hides_guests = guests->excludes_guests;
	filter->is_active |= filter->hides_host || filter->hides_guests;
}

void filter__start_pass(struct filter *filter, struct recording *recording)
{
	if (!is_given(&filter->comms))
		return;
	future_comms__read(&filter->future, recording);
	filter->by_comm.len = filter->by_task.len = 0;
}

/* A thread that has no comm yet is reported, and so matched, by its first later one. */
static bool matches_comm(struct filter *filter, struct threads *threads,
			 const struct thread *thread)
{
	const char *next = future_comms__find(&filter->future, thread, false),
		   *last = filter->by_last_name ?
				   future_comms__find(&filter->future, thread, true) :
				   NULL;
	AUTO_BUF struct buf safe = {};

	if (next)
		threads__set_future_comm(threads, thread, next);
	buf__text(&safe, last ?: "");
	return matches(&filter->comms,
		       last ? buf__string(&safe) : threads__comm(threads, thread->comm));
}

static bool has_ids(const struct filter *filter, s32 pid, s32 tid)
{
	return (!filter->pids.len || vec__contains(&filter->pids, pid)) &&
	       (!filter->tids.len || vec__contains(&filter->tids, tid));
}

bool filter__has_task(struct filter *filter, s32 pid, s32 tid, const char *comm)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, comm);
	return has_ids(filter, pid, tid) && matches(&filter->comms, buf__string(&safe));
}

enum filter_result filter__match_task(struct filter *filter, struct threads *threads,
				      struct thread *thread, const struct sample *sample)
{
	if (!filter__has_time(filter, sample->time) || !filter__has_cpu(filter, sample->cpu))
		return FILTER_OUT_OF_RANGE;
	if (!has_ids(filter, sample->pid, sample->tid) ||
	    (filter->socket_cpus.len && !vec__contains(&filter->socket_cpus, sample->cpu)))
		return FILTER_HIDDEN;
	return filter__has_comm(filter, threads, thread) ? FILTER_SHOWN : FILTER_HIDDEN;
}

bool filter__has_comm(struct filter *filter, struct threads *threads, struct thread *thread)
{
	if (!is_given(&filter->comms))
		return true;

	typeof(filter->by_comm) *results =
		filter->by_last_name ? &filter->by_task : &filter->by_comm;
	u32 id = filter->by_last_name ? threads__task(threads, thread) : thread->comm;

	if (id >= results->len)
		vec__resize(results, id + 1ULL);
	if (!results->items[id])
		results->items[id] =
			matches_comm(filter, threads, thread) ? FILTER_SHOWN : FILTER_HIDDEN;
	return results->items[id] == FILTER_SHOWN;
}

/* "malloc" also stands for "malloc@@GLIBC_2.2.5", but not for "malloc@plt". */
static bool matches_symbol(struct filter *filter, const char *name)
{
	struct name_filter *names = &filter->symbols;
	const char *version = name ? strchr(name, '@') : NULL;
	bool as_copy = name && filter->across_builds &&
		       matches_start(names, name, stable_name__function_length(name));

	return matches(names, name) || as_copy ||
	       (version && !streq(version, "@plt") && matches_start(names, name, version - name));
}

/* Across builds, libfoo.so and libfoo.so.1 both stand for libfoo.so.2. */
static bool matches_other_version(struct name_filter *filter, const char *name)
{
	AUTO_BUF struct buf stable = {}, given = {};
	bool found = false;

	if (!stable_name__is_library(name))
		return false;
	stable_name__binary(name, &stable);
	for (u32 id = 0; id < intern__count(&filter->names); id++, given.len = 0) {
		stable_name__binary(intern__get(&filter->names, id), &given);
		if (streq(buf__string(&given), buf__string(&stable)))
			found = mark_as_matched(filter, id);
	}
	return found;
}

static bool matches_dso(struct filter *filter, const struct dso *dso)
{
	AUTO_BUF struct buf name = {}, path = {};

	buf__text(&name, dso->short_name);
	buf__text(&path, dso->key.path);

	bool by_name = matches(&filter->dsos, buf__string(&name)),
	     by_path = matches(&filter->dsos, buf__string(&path));

	return by_name || by_path ||
	       (filter->across_builds && matches_other_version(&filter->dsos, name.data));
}

bool filter__has_address(struct filter *filter, struct locations *locations, u32 id, u64 ip)
{
	vec__for_each(address, &filter->addresses)
		if (ip - address->start < address->size &&
		    matches_dso(filter, locations__dso(locations, id)))
			return mark_as_matched(&filter->symbols, address->name);
	return false;
}

static bool matches_location(struct filter *filter, struct locations *locations, u32 id)
{
	if (filter->symbol_part &&
	    !strstr(locations__resolve(locations, id)->name ?: "", filter->symbol_part))
		return false;
	return matches_dso(filter, locations__dso(locations, id)) &&
	       (!is_given(&filter->symbols) ||
		matches_symbol(filter, locations__resolve(locations, id)->name));
}

enum filter_result filter__match_location(struct filter *filter, struct locations *locations,
					  u32 id)
{
	if (id >= filter->by_location.len)
		vec__resize(&filter->by_location, id + 1ULL);
	if (!filter->by_location.items[id])
		filter->by_location.items[id] =
			matches_location(filter, locations, id) ? FILTER_SHOWN : FILTER_HIDDEN;
	return filter->by_location.items[id];
}

bool filter__has_side(const struct filter *filter, unsigned int cpumode)
{
	bool in_kernel =
		cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL;

	return !(cpumode__is_guest(cpumode) ? filter->hides_guests : filter->hides_host) &&
	       !(in_kernel ? filter->hides_kernel : filter->hides_user);
}

static bool has_frame(struct frame_pattern *pattern, struct locations *locations, u32 location,
		      const u32_vec *stack)
{
	return frame_pattern__matches(pattern, locations, location) ||
	       frame_pattern__find(pattern, locations, stack, true) >= 0;
}

bool filter__has_stack(struct filter *filter, struct locations *locations, u32 location,
		       const u32_vec *stack)
{
	bool is_ignored = has_frame(&filter->ignore, locations, location, stack);

	return (!filter->focus.text || has_frame(&filter->focus, locations, location, stack)) &&
	       !is_ignored;
}

const char *filter__find_parent(struct filter *filter, struct locations *locations,
				const u32_vec *stack, bool innermost)
{
	u32_vec shown = *stack;

	shown.len = min(shown.len, filter->parent_depth);

	ssize_t at = frame_pattern__find(&filter->parent, locations, &shown, innermost);

	return at < 0 ? NULL : locations__get(locations, shown.items[at])->name;
}

bool filter__has_branch(struct filter *filter, struct locations *locations, u32 source, u32 target)
{
	return filter__has_stack(filter, locations, target, &(u32_vec){ &source, .len = 1 }) &&
	       (!filter->has_location_filter ||
		filter__match_location(filter, locations, source) == FILTER_SHOWN ||
		filter__match_location(filter, locations, target) == FILTER_SHOWN);
}

void filter__clear_caches(struct filter *filter)
{
	filter->by_comm.len = filter->by_task.len = filter->by_location.len = 0;
	filter->focus.by_location.len = filter->ignore.by_location.len =
		filter->parent.by_location.len = 0;
}

void filter__match_all_symbols(struct filter *filter, struct locations *locations)
{
	dsos__for_each(dso, locations->dsos)
		for (size_t i = 0; i < dso->symbols.count; i++)
			matches_symbol(filter, locations__display_name(locations, dso,
								       dso->symbols.block[i].name));
}

void filter__fork(struct filter *fork, const struct filter *filter)
{
	*fork = *filter;
	fork->comms = (struct name_filter){};
	fork->by_location = (typeof(fork->by_location)){};
	frame_pattern__fork(&fork->focus);
	frame_pattern__fork(&fork->ignore);
	frame_pattern__fork(&fork->parent);
}

void filter__join(struct filter *filter, struct filter *fork)
{
	vec__free(&fork->by_location);
	frame_pattern__join(&filter->focus, &fork->focus);
	frame_pattern__join(&filter->ignore, &fork->ignore);
	frame_pattern__join(&filter->parent, &fork->parent);
}

static void name_filter__free(struct name_filter *filter)
{
	intern__free(&filter->names);
	vec__free(&filter->has_matched);
}

void filter__free(struct filter *filter)
{
	name_filter__free(&filter->comms);
	name_filter__free(&filter->dsos);
	name_filter__free(&filter->symbols);
	vec__free(&filter->addresses);
	vec__free(&filter->pids);
	vec__free(&filter->tids);
	vec__free(&filter->cpus);
	vec__free(&filter->socket_cpus);
	vec__free(&filter->times);
	frame_pattern__free(&filter->focus);
	frame_pattern__free(&filter->ignore);
	frame_pattern__free(&filter->parent);
	future_comms__free(&filter->future);
	vec__free(&filter->by_comm);
	vec__free(&filter->by_task);
	vec__free(&filter->by_location);
}
