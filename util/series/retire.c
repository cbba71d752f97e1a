// SPDX-License-Identifier: GPL-2.0-or-later
#include "series/retire.h"

#include "binary/jit-code.h"

/* Display names are cached by the address of the stored name, which may be used again. */
static void forget_names(struct locations *locations, const struct dso *dso)
{
	for (size_t i = 0; !dso->lender && locations->names.len && i < dso->symbols.count; i++)
		hashmap__remove(&locations->names, (uintptr_t)dso->symbols.block[i].name);
}

static struct location *location_of(struct locations *locations, const struct hashmap_entry *entry)
{
	return (struct location *)locations__resolve(locations, entry->value - 1);
}

/* Annotation needs the loads of the sampled code, and the index only for the names of callees. */
static void trim_loads(struct jitdump *dump, const struct symbol_table *sampled)
{
	struct jitdump kept = { .first_time = dump->first_time,
				.has_own_clock = dump->has_own_clock };

	vec__for_each(load, &dump->loads)
		if (symbol_table__find(sampled, load->offset))
			vec__push(&kept.loads, *load);
	jitdump__free(dump);
	*dump = kept;
}

/* Each recording of a process has its whole perf-PID.map or jitdump, of which few names are
 * sampled. */
static void trim_jit_symbols(struct locations *locations, struct dso *dso)
{
	const struct hashmap *ids = &locations->by_dso.items[dso->index];
	AUTO_HASHMAP struct hashmap kept = {}; /* by the old symbol: the new one */
	struct symbol_table table = {};
	struct arena arena = {};

	hashmap__for_each(entry, ids)
		if (location_of(locations, entry)->symbol)
			hashmap__set(&kept, (uintptr_t)location_of(locations, entry)->symbol, true);
	table.block = xcalloc(kept.len + 1, sizeof(*table.block));
	for (size_t i = 0; i < dso->symbols.count; i++) {
		const struct symbol *old = &dso->symbols.block[i];
		struct symbol *copy = &table.block[table.count];

		if (!hashmap__get(&kept, (uintptr_t)old))
			continue;
		*copy = *old;
		copy->name = arena__strdup(&arena, old->name);
		hashmap__set_pointer(&kept, (uintptr_t)old, copy);
		table.count++;
	}
	rb__build(&table.tree, &table.block->node, table.count, sizeof(*table.block));
	hashmap__for_each(entry, ids) {
		struct location *location = location_of(locations, entry);

		location->symbol = hashmap__get_pointer(&kept, (uintptr_t)location->symbol);
	}
	trim_loads(&dso->jitdump, &table);
	forget_names(locations, dso);
	dso->key.path = arena__strdup(&arena, dso->key.path);
	dso->short_name = arena__strdup(&arena, dso->short_name);
	symbol_table__free(&dso->symbols);
	arena__free(&dso->arena);
	dso->symbols = table;
	dso->arena = arena;
}

/* The files of an archive are about to be removed. What is mapped stays readable. */
static void load_from_archive(struct dso *dso, const struct dso_context *context)
{
	dso__load(dso, context);
	if (dso->kind == DSO_JITDUMP)
		dso__jit_line(dso, context, 0);
	else if (!dso->lender)
		dso__debuginfo(dso, context);
}

/* One that was loaded for its name or its data alone would be loaded again for each recording. */
static void mark_used(struct session *session, const dso_vec *created)
{
	struct dso *kernel = session->machine.dsos.context.kernel;
	bool any = false;

	vec__for_each(dso, created) {
		(*dso)->is_in_use = locations__count_in(&session->locations, *dso) ||
				    ((*dso)->loaded && (*dso)->binary_id && !(*dso)->lender);
		(*dso)->dump = NULL;
		any |= (*dso)->is_in_use;
	}
	vec__for_each(dso, created)
		if ((*dso)->is_in_use && (*dso)->guest_kernel)
			(*dso)->guest_kernel->is_in_use = true;
	if (any && kernel && !kernel->context)
		kernel->is_in_use = true;
}

/* The dsos that stay are renumbered, and their tables of locations move with them. */
static void move_tables(struct locations *locations, const dso_vec *created, size_t first)
{
	size_t kept = first;

	vec__for_each(dso, created)
		if ((*dso)->is_in_use && (*dso)->index < locations->by_dso.len)
			locations->by_dso.items[kept++] = locations->by_dso.items[(*dso)->index];
	locations->by_dso.len = min(locations->by_dso.len, kept);
}

static void retire_dsos(struct session *session, u32 first)
{
	struct dsos *dsos = &session->machine.dsos;
	struct locations *locations = &session->locations;
	AUTO_VEC dso_vec created = {};

	dsos__for_each(dso, dsos)
		if (dso->index >= first)
			vec__push(&created, dso);
	vec__sort(&created, dso__compare_indexes);
	mark_used(session, &created);
	vec__for_each(dso, &created)
		if (dsos->context.is_of_archive && (*dso)->is_in_use &&
		    ((*dso)->loaded || locations__count_in(locations, *dso)))
			load_from_archive(*dso, &dsos->context);
	vec__for_each(dso, &created) {
		if (!(*dso)->is_in_use)
			forget_names(locations, *dso);
		else if (dso__is_generated(*dso) && !(*dso)->jit_lines)
			trim_jit_symbols(locations, *dso);
	}
	move_tables(locations, &created, first);
	dsos->context.paths.cache = &session->cache;
	dsos__end_recording(dsos, &created);
}

void session__retire_recording(struct session *session, u32 first_dso)
{
	machine__end_recording(&session->machine);
	resolver__use(&session->resolver, machine__snapshot(&session->machine, NULL));
	hashmap__free(&session->quality.runtime_by_stack);
	retire_dsos(session, first_dso);
	session__close_recording(session);
}
