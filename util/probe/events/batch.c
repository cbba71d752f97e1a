// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/events/batch.h"

#include <errno.h>

#include "base/pattern.h"
#include "io/log.h"
#include "probe/events/write-probe.h"

struct error *batch__open(struct batch *batch)
{
	TRY(registry__open(&batch->registry));
	batch->namer.registry = &batch->registry;
	batch->namer.is_private = batch->private_group;
	batch->namer.force = batch->force;
	return signals__hold(&batch->signals);
}

static struct error *check_interruption(const struct batch *batch)
{
	int number = signals__interruption(&batch->signals);
	struct error *err = number ? error__new("stopped by a signal (%s); no probe was changed",
						strsignal(number)) :
				     NULL;

	if (err)
		err->status = 128 + number;
	return err;
}

struct error *batch__delete(struct batch *batch, const char *filter)
{
	bool matched = false;

	TRY(pattern__check(filter));
	vec__for_each(probe, &batch->registry.probes) {
		u32 id;

		if (!pattern__matches(filter, probe->name, probe->event))
			continue;
		matched = true;
		if (!intern__insert(&batch->namer.freed, probe->name, strlen(probe->name), &id))
			continue;
		TRY(check_interruption(batch));
		if (!batch->dry_run)
			TRY(registry__delete(&batch->registry, probe->is_uprobe, probe->group,
					     probe->event));
		vec__push(&batch->deleted, probe);
	}
	/* A glob that matches nothing is no error, but a name that does not exist is. */
	if (!matched && !glob__is_pattern(filter))
		return error__new("no probe is called '%s'; 'kperf probe -l' lists them", filter);
	if (!matched)
		log__warn("no probe matches '%s'", filter);
	return NULL;
}

static struct error *add_one(struct batch *batch, struct probe_defs *defs, struct probe_def *def)
{
	AUTO_FREE char *path = NULL;

	TRY(check_interruption(batch));
	TRY(namer__propose(&batch->namer, defs, def));
	if (def->path && !batch->dry_run)
		TRY(registry__tracefs_path(def->path, &path));

	/* In one private group, events of different groups could clash, so they are numbered. */
	const char *group = batch->private_group ?: def->group;
	const char *event = batch->private_group ?
				    arena__printf(&defs->arena, "e%u", def->event_number) :
				    def->event;
	AUTO_FREE char *command = probe_def__command(def, group, event, path ?: def->path);

	if (strlen(command) > TRACEFS_COMMAND_MAX)
		return error__new(
			"the definition of '%s' has %zu bytes, more than the kernel's limit of %d; fetch fewer values, or give them shorter names",
			def->function, strlen(command), TRACEFS_COMMAND_MAX);
	log__debug("Writing event: %s", command);
	TRY(batch->dry_run ? write_probe__dry_run(&batch->registry, def) :
			     write_probe__to_tracefs(&batch->registry, def, command));
	if (namer__confirm(&batch->namer, def))
		vec__push(&batch->added, { def, group, event });
	return NULL;
}

/* Deletes an event that lacks a site, since it would miss hits. */
static struct error *delete_partial_event(struct batch *batch, struct probe_def *first,
					  size_t count, struct error *refusal)
{
	const struct added_event *added = vec__last(&batch->added);

	if (!first->is_from_glob)
		return error__append(
			refusal,
			". Its other sites alone would miss hits; --inexact takes them, and --no-inlines leaves inlined copies out");
	log__warn_error(error__append(refusal, "; the function is left out"));
	for (size_t i = 0; i < count; i++)
		first[i].skipped = true;
	batch->added.len--;
	return batch->dry_run ? NULL :
				registry__delete(&batch->registry, first->is_uprobe, added->group,
						 added->event);
}

/* The error's code is ENXIO if the kernel takes none of the sites. */
static struct error *add_event(struct batch *batch, struct probe_defs *defs,
			       struct probe_def *first, size_t count)
{
	AUTO_ERROR struct error *refusal = NULL;
	size_t before = batch->added.len;

	for (struct probe_def *def = first; def < first + count; def++) {
		struct error *err = add_one(batch, defs, def);

		if (err && err->code != ENXIO)
			return err;
		def->skipped = err;
		refusal = refusal ?: take(err);
		error__free(err);
	}
	if (!refusal || batch->added.len == before)
		return take(refusal);
	refusal->code = 0;
	if (!first->may_be_partial)
		return delete_partial_event(batch, first, count, take(refusal));
	log__warn_error(error__append(take(refusal), "; skipped"));
	return NULL;
}

struct error *batch__add(struct batch *batch, struct probe_defs *defs)
{
	const struct probe_def *end = defs->all.items + defs->all.len;
	size_t before_spec = 0;

	for (struct probe_def *first = defs->all.items, *next; first < end; first = next) {
		bool is_first = first == defs->all.items || first[-1].spec != first->spec;

		for (next = first; next < end && next->event_number == first->event_number;)
			next++;
		before_spec = is_first ? batch->added.len : before_spec;

		struct error *err = add_event(batch, defs, first, next - first);
		bool has_none = (next == end || next->spec != first->spec) &&
				batch->added.len == before_spec;

		if (err && (err->code != ENXIO || has_none))
			return error__append(
				err, "%s",
				err->code == ENXIO && !is_first ? ". No site is left." : "");
		if (has_none)
			return error__new("no function that can be probed is left");
		log__warn_error(error__append(err, "; skipped"));
	}
	return check_interruption(batch);
}

static void restore(const struct batch *batch, const char *name)
{
	vec__for_each(probe, &batch->registry.probes)
		if (streq(probe->name, name) &&
		    tracefs__command(&batch->registry.tracefs, registry__file(probe->is_uprobe),
				     probe->line))
			log__warn("cannot put back the deleted probe '%s'", probe->line);
}

void batch__close(struct batch *batch)
{
	if (!batch->committed && !batch->dry_run) {
		vec__for_each(added, &batch->added)
			log__warn_error(registry__delete(&batch->registry, added->def->is_uprobe,
							 added->group, added->event));
		vec__for_each(probe, &batch->deleted)
			restore(batch, (*probe)->name);
	}
	vec__free(&batch->added);
	vec__free(&batch->deleted);
	namer__free(&batch->namer);
	registry__close(&batch->registry);
	signals__release(&batch->signals);
}
