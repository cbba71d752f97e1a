// SPDX-License-Identifier: GPL-2.0-or-later
#include "archive/check.h"

#include "replay/replay.h"

/* The bits of ->by_location that follow those of the gaps. */
enum {
	NO_SYMBOL_IF_RUN = GAP_COUNT,
	IS_KNOWN
};

/* kallsyms, a jitdump or a JIT map stands in for a file. */
static bool lacks_file(const struct dso *dso)
{
	return dso->kind == DSO_FILE || dso->kind == DSO_VDSO ? !dso->binary : !dso->symbols.count;
}

/*
 * Even a whole symbol table has nothing for stubs, nor for the padding that a return address may
 * point at. The vdso never comes with one.
 */
static bool lacks_symbol(const struct location *location, bool has_run)
{
	const struct dso *dso = location->dso;
	const struct elf_file *file = dso->symbol_file ?: dso->binary;

	if (location->name)
		return false;
	if (dso->kind != DSO_FILE)
		return lacks_file(dso) || (has_run && dso__is_generated(dso));
	if (!file || !elf_file__has_symtab(file))
		return true;

	size_t section = elf_file__section_of(file, dso__link_address(dso, location->address));

	return has_run && streq(elf_file__section_name(file, section), ".text");
}

static bool lacks_debug(const struct location *location, const struct dso_context *context)
{
	struct dso *dso = location->dso;

	if (dso->kind == DSO_VDSO || dso__is_generated(dso))
		return false;

	struct debuginfo *info = dso__debuginfo(dso, context);

	return info ? !debuginfo__is_whole_at(info, dso__debug_address(dso, location->address)) :
		      !dso__go_lines(dso)->file;
}

static u8 gaps_at(struct check *check, u32 id)
{
	if (id >= check->by_location.len)
		vec__resize(&check->by_location, id + 1ULL);
	if (check->by_location.items[id])
		return check->by_location.items[id];

	struct session *session = check->session;
	const struct location *location = locations__resolve(&session->locations, id);

	return check->by_location.items[id] =
		       1 << IS_KNOWN | lacks_file(location->dso) << GAP_FILE |
		       lacks_symbol(location, false) << GAP_SYMBOLS |
		       lacks_symbol(location, true) << NO_SYMBOL_IF_RUN |
		       lacks_debug(location, &session->machine.dsos.context) << GAP_DEBUG;
}

/* One file is several dsos if it had several inodes. */
static struct checked_binary *binary_of(struct check *check, const struct dso *dso)
{
	if (dso->index >= check->by_dso.len)
		vec__resize(&check->by_dso, dso->index + 1ULL);
	if (!check->by_dso.items[dso->index]) {
		AUTO_FREE char *name = xasprintf("%s %s", build_id__hex(&dso->id), dso->key.path);
		u32 id;

		if (intern__insert(&check->names, name, strlen(name), &id))
			vec__push(&check->binaries, { .dso = dso });
		check->by_dso.items[dso->index] = id + 1;
	}
	return &check->binaries.items[check->by_dso.items[dso->index] - 1];
}

static void count_once(struct sample_count *count, u64 number)
{
	count->samples += count->last != number;
	count->last = number;
}

static void count_frame(struct check *check, u32 id, bool has_run)
{
	struct session *session = check->session;
	const struct dso *dso = locations__dso(&session->locations, id);

	if (!dso__is_binary(dso) ||
	    (session->filter.has_location_filter &&
	     filter__match_location(&session->filter, &session->locations, id) != FILTER_SHOWN))
		return;

	u8 gaps = gaps_at(check, id);
	struct checked_binary *binary = binary_of(check, dso);

	if (has_run && gaps & 1 << NO_SYMBOL_IF_RUN)
		gaps |= 1 << GAP_SYMBOLS;
	count_once(&binary->all, check->samples);
	for (int gap = 0; gap < GAP_COUNT; gap++) {
		if (gaps & 1 << gap)
			count_once(&binary->lacking[gap], check->samples);
		if (gaps & ((2 << gap) - 1))
			count_once(&check->lacking[gap], check->samples);
	}
}

static struct error *count_sample(void *state, const struct hit *hit)
{
	struct check *check = state;

	check->samples++;
	check->outside +=
		!dso__is_binary(locations__dso(&check->session->locations, hit->location));
	count_frame(check, hit->location, true);
	vec__for_each(frame, hit__physical_stack(hit))
		count_frame(check, *frame, false);
	return NULL;
}

static int compare_binaries(const void *left, const void *right)
{
	const struct checked_binary *a = left, *b = right;

	return compare(b->all.samples, a->all.samples) ?: compare(a->dso->index, b->dso->index);
}

struct error *check__run(struct check *check)
{
	static const struct handler handlers[] = { { ANY_SAMPLE, .handle = count_sample }, {} };

	check->session->filter.depth = SIZE_MAX;
	TRY(replay__run(check->session, (struct consumer){ check, .handlers = handlers }));
	vec__sort(&check->binaries, compare_binaries);
	return session__finish(check->session);
}

void check__free(struct check *check)
{
	vec__free(&check->binaries);
	intern__free(&check->names);
	vec__free(&check->by_dso);
	vec__free(&check->by_location);
}
