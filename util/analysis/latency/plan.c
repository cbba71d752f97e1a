// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/plan.h"

#include "base/suggest.h"
#include "io/file.h"
#include "probe-fields/probe-field.h"
#include "probe/spec/names.h"
#include "probe/spec/spec.h"

bool grouping__has_field(const struct grouping *grouping, const struct format_field *field)
{
	const char *rest;

	if (!grouping->field || !skip_prefix(field->name, grouping->field, &rest))
		return false;
	return !*rest || starts_with(field->name, GROUPING_FIELD_PREFIX);
}

bool span__is_key(const char *name)
{
	return starts_with(name, "key") && !name[3 + strspn(name + 3, "0123456789")];
}

static const char *safe_text(struct arena *arena, const char *text)
{
	AUTO_BUF struct buf safe = {};

	buf__text(&safe, text);
	return arena__strdup(arena, buf__string(&safe));
}

static const char *typed_name(struct latency_plan *plan, const char *text)
{
	AUTO_SPEC struct probe_spec spec = { .is_timed = true };

	return safe_text(&plan->arena, failed(probe_spec__parse(&spec, text)) ? text :
				       spec.event			      ?:
										spec.point);
}

/* A @detail of 1 adds the parameters, and one of 2 also the file that it is in. */
static const char *function_name(struct latency_plan *plan, const struct probe_def *def, int detail)
{
	AUTO_FREE char *name = name__readable(def->function, detail);
	const char *file = def->path ? path__base(def->path) : NULL;
	const struct probe_request *request = &plan->setup->request;

	if (def->is_named || request->options.merge)
		return typed_name(plan, request->probes.items[def->spec - 1].text);
	return safe_text(&plan->arena, detail > 1 && file ?
					       arena__printf(&plan->arena, "%s:%s", file, name) :
					       name);
}

typedef VEC(const struct probe_def *) def_vec;

static size_t count_name(const string_vec *names, size_t count, const char *name)
{
	size_t found = 0;

	for (size_t i = 0; i < count; i++)
		found += streq(names->items[i], name);
	return found;
}

/* Functions of one name get their parameters, then their files, and at last numbers. */
static void name_functions(struct latency_plan *plan, const def_vec *entries)
{
	AUTO_VEC string_vec names = {};

	vec__resize(&plan->functions, entries->len);
	for (int detail = 0; detail < 3; detail++) {
		names.len = 0;
		vec__for_each(def, entries)
			vec__push(&names, function_name(plan, *def, detail));
		for (size_t i = 0; i < names.len; i++)
			if (!plan->functions.items[i] &&
			    count_name(&names, names.len, names.items[i]) == 1)
				plan->functions.items[i] = names.items[i];
	}
	names.len = 0;
	for (size_t i = 0; i < entries->len; i++) {
		const char *name = *vec__push(&names, function_name(plan, entries->items[i], 0));

		if (!plan->functions.items[i])
			plan->functions.items[i] = arena__printf(
				&plan->arena, "%s#%zu", name, count_name(&names, names.len, name));
	}
}

static u32 find_event(const struct selection *selection, const char *tracepoint)
{
	u32 index = 0;

	while (index < selection->options.len &&
	       !streq(selection->options.items[index].tracepoint ?: "", tracepoint))
		index++;
	return index;
}

static bool has_same_keys(const struct latency_plan *plan)
{
	vec__for_each(from, &plan->ends[SIDE_ENTRY].fields)
		vec__for_each(to, &plan->ends[SIDE_END].fields)
			if (span__is_key(from->name) && streq(from->name, to->name) &&
			    !streq(from->field, to->field))
				return false;
	return true;
}

static struct error *add_probe(struct latency_plan *plan, const char *tracepoint,
			       struct timed_probe probe)
{
	struct selection *selection = &plan->setup->selection;

	/* A tracepoint at both ends with different keys may end the span in another task. */
	probe.event = probe.sites || has_same_keys(plan) ? find_event(selection, tracepoint) :
							   selection->options.len;
	if (probe.event == selection->options.len)
		TRY(selection__parse(selection, tracepoint));

	const char *format =
		tracefs__read_event(&selection->tracefs, &plan->arena, tracepoint, "format");

	probe.format = format ? tracepoint__parse(arena__copy(&plan->arena, tracepoint,
							      strcspn(tracepoint, ":")),
						  format, sizeof(long), &plan->arena) :
				NULL;
	if (!probe.format)
		return error__new("cannot read the format of the event '%s'", tracepoint);
	vec__push(&plan->probes, probe);
	return NULL;
}

/* The kernel may have refused the entry or the return of a function that a glob has matched. */
static bool is_complete(const struct probe_defs *defs, u32 point)
{
	bool has_entry = false, has_end = false;

	vec__for_each(def, &defs->all) {
		if (def->point == point && def->skipped && !def->may_be_partial)
			return false;
		has_entry |= def->point == point && !def->skipped && def->step == STEP_ENTRY;
		has_end |= def->point == point && !def->skipped && def->step != STEP_ENTRY;
	}
	return has_entry && has_end;
}

static struct timed_probe probe_of(const struct latency_plan *plan, const struct added_event *added)
{
	return (struct timed_probe){ added->def->step, .sites = added->def,
				     .site_count = probe_defs__count_in_event(
					     &plan->setup->probes.defs, added->def) };
}

static const char *tracepoint_of(struct latency_plan *plan, const struct added_event *added)
{
	return arena__printf(&plan->arena, "%s:%s", added->group, added->event);
}

static struct error *add_functions(struct latency_plan *plan)
{
	const struct temporary_probes *placed = &plan->setup->probes;
	AUTO_VEC def_vec rows = {};

	vec__for_each(added, &placed->batch.added) {
		const struct probe_def *def = added->def,
				       *last = rows.len ? *vec__last(&rows) : NULL;
		struct timed_probe probe = probe_of(plan, added);

		if (!last || (plan->setup->request.options.merge ? last->spec != def->spec :
								   last->point != def->point))
			vec__push(&rows, def);
		probe.function = rows.len - 1;
		if (!is_complete(&placed->defs, def->point))
			return error__new(
				"'%s' cannot be timed: it never returns, or the kernel refuses a probe on it",
				def->function);
		TRY(add_probe(plan, tracepoint_of(plan, added), probe));
	}
	name_functions(plan, &rows);
	return NULL;
}

static struct error *find_field(const struct timed_probe *probe, const struct span_end *end,
				const char *name, const struct format_field **found)
{
	struct suggestions near = { .typed = name };

	tracepoint__for_each_own_field(field, probe->format) {
		struct field_tag tag = field_tag__parse(field->name);
		size_t length =
			probe->sites && tag.kind ? (size_t)tag.name_length : strlen(field->name);

		*found = field;
		if (length == strlen(name) && starts_with(field->name, name) &&
		    !(probe->sites && field_tag__is_auxiliary(tag)))
			return NULL;
	}
	if (probe->sites)
		return error__new("'%s' is not one value that every site of '%s' has", name,
				  end->text);
	tracepoint__for_each_own_field(field, probe->format)
		suggestions__consider(&near, field->name);
	return suggestions__offer(&near, "",
				  error__new("%s has no field '%s'", end->tracepoint, name));
}

/* libc++'s short strings are not in one place. */
static bool can_be_key(const struct timed_probe *probe, const struct format_field *field)
{
	enum field_tag_kind kind = field_tag__parse(field->name).kind;

	if (!probe->sites)
		return format_field__is_number(field) || format_field__is_text(field);
	if (kind == TAG_TEXT)
		return !text_pieces__length(field) ||
		       !text_pieces__may_be_inline(text_pieces__length(field));
	if (field->storage)
		return field->size == sizeof(u32);
	return format_field__is_number(field) && kind != TAG_HIGH_HALF && kind != TAG_ADDEND;
}

bool timed_probe__key_is_text(const struct timed_probe *probe, size_t index)
{
	const struct format_field *field = probe->keys[index];

	return !format_field__is_number(field) ||
	       (probe->sites && field_tag__parse(field->name).kind == TAG_TEXT);
}

/* The keys of both ends are kept in the order in which --from names them. */
static struct error *find_keys(struct latency_plan *plan, struct timed_probe *probe)
{
	const struct span_end *end = &plan->ends[timed_probe__side(probe)];
	size_t count = 0;

	vec__for_each(key, &plan->ends[SIDE_ENTRY].fields) {
		vec__for_each(named, &end->fields) {
			if (!span__is_key(key->name) || !streq(named->name, key->name))
				continue;
			TRY(find_field(probe, end, named->field, &probe->keys[count]));
			if (!can_be_key(probe, probe->keys[count]))
				return error__new("%s of '%s' is not a plain number or string",
						  key->name, end->text);
			if (timed_probe__key_is_text(probe, count) !=
			    timed_probe__key_is_text(plan->probes.items, count))
				return error__new(
					"%s is text at one end of the span, and a number at the other",
					key->name);
			count++;
			break;
		}
	}
	return NULL;
}

static struct error *check_fields(struct latency_plan *plan, const struct timed_probe *probe)
{
	const struct span_end *end = &plan->ends[timed_probe__side(probe)];
	const struct format_field *field;

	vec__for_each(named, &end->fields)
		TRY(find_field(probe, end, named->field, &field));
	vec__for_each(by, &plan->groupings)
		if (by->field && by->side == timed_probe__side(probe))
			TRY(find_field(probe, end, by->field, &field));
	return NULL;
}

static struct error *add_end(struct latency_plan *plan, enum call_side side)
{
	const struct span_end *end = &plan->ends[side];
	enum call_step step = side == SIDE_ENTRY ? STEP_ENTRY : STEP_RETURN;

	if (end->tracepoint) {
		TRY(add_probe(plan, end->tracepoint, (struct timed_probe){ .step = step }));
		TRY(check_fields(plan, vec__last(&plan->probes)));
		return find_keys(plan, vec__last(&plan->probes));
	}
	vec__for_each(added, &plan->setup->probes.batch.added) {
		struct timed_probe probe = probe_of(plan, added);

		probe.step = step;
		if (added->def->spec != end->request + 1)
			continue;
		TRY(add_probe(plan, tracepoint_of(plan, added), probe));
		TRY(find_keys(plan, vec__last(&plan->probes)));
	}
	return NULL;
}

static const char *place_of(struct latency_plan *plan, enum call_side side)
{
	return plan->ends[side].tracepoint ?: typed_name(plan, plan->ends[side].text);
}

static struct error *add_span(struct latency_plan *plan)
{
	TRY(add_end(plan, SIDE_ENTRY));
	TRY(add_end(plan, SIDE_END));
	vec__push(&plan->functions,
		  arena__printf(&plan->arena, "%s -> %s", place_of(plan, SIDE_ENTRY),
				place_of(plan, SIDE_END)));
	/* Processes of one program use the same addresses and numbers for different things. */
	plan->keys_are_per_process = !plan->any_process;
	vec__for_each(probe, &plan->probes)
		plan->keys_are_per_process &=
			timed_probe__is_uprobe(probe) &&
			file__is_same(probe->sites->path, plan->probes.items->sites->path);
	return NULL;
}

/* A call may return on another CPU, and the kernel may end a span in any task. */
static void widen_events(struct latency_plan *plan)
{
	vec__for_each(probe, &plan->probes) {
		struct event_options *options = &plan->setup->selection.options.items[probe->event];

		options->on_all_cpus = true;
		options->system_wide = plan->key_count && !timed_probe__is_uprobe(probe) &&
				       probe->step == STEP_RETURN &&
				       probe->event != plan->probes.items->event;
	}
}

struct error *latency_plan__place(struct latency_plan *plan, const char *const *command)
{
	TRY(measure_setup__select(plan->setup, command));
	TRY(latency_plan__is_span(plan) ? add_span(plan) : add_functions(plan));
	widen_events(plan);
	return NULL;
}

void latency_plan__free(struct latency_plan *plan)
{
	for (enum call_side side = 0; side < SIDE_COUNT; side++)
		vec__free(&plan->ends[side].fields);
	vec__free(&plan->by);
	vec__free(&plan->groupings);
	vec__free(&plan->functions);
	vec__free(&plan->probes);
	arena__free(&plan->arena);
}
