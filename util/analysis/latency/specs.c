// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/latency/specs.h"

#include "io/file.h"
#include "probe/spec/spec.h"

static const char *const end_options[] = { "--from", "--to" };

struct error *latency_specs__add_function(void *value, const char *text)
{
	struct probe_request *request = &((struct latency_plan *)value)->setup->request;
	AUTO_SPEC struct probe_spec spec = { .is_timed = true };

	if (strchr(text, '/') && file__exists(text))
		return error__usage(
			"'%s' is a file. A program to probe follows -x, and a command to run follows '--'.",
			text);
	TRY(probe_spec__parse(&spec, text));
	if (!spec.function || spec.cached_name || spec.is_return || spec.has_line || spec.pattern ||
	    spec.offset)
		return error__usage(
			"'%s' is not a function. To time from one place to another, use --from and --to.",
			spec.point);
	request->options.timing.is_on = true;
	return probe_request__add(request, text);
}

/* Sets ->tracepoint if the first word has that form, and is no FILE:LINE or SDT marker. */
static void find_tracepoint(struct latency_plan *plan, struct span_end *end, char **rest)
{
	char *word = text__next_word(rest), *event = word ? strchr(word, ':') : NULL;

	if (!event || starts_with(word, "sdt_") || !probe__is_identifier(event + 1))
		return;
	if (probe__is_identifier(arena__copy(&plan->arena, word, event - word)))
		end->tracepoint = word;
}

static struct error *add_probe_end(struct latency_plan *plan, struct span_end *end)
{
	AUTO_SPEC struct probe_spec spec = {};

	TRY(probe_spec__parse(&spec, end->text));
	vec__for_each(argument, &spec.arguments) {
		const char *name =
			arena__strdup(&plan->arena, argument->name ?: argument->expression);

		vec__push(&end->fields, { name, name });
	}
	end->request = plan->setup->request.probes.len;
	return probe_request__add(&plan->setup->request, end->text);
}

static struct error *set_end(struct latency_plan *plan, enum call_side side, const char *text)
{
	struct span_end *end = &plan->ends[side];
	char *rest = text__clean_pasted(arena__strdup(&plan->arena, text));

	if (end->text)
		return error__usage("%s can be given only once", end_options[side]);
	end->text = arena__strdup(&plan->arena, rest);
	find_tracepoint(plan, end, &rest);
	if (!end->tracepoint)
		return add_probe_end(plan, end);
	for (char *word; (word = text__next_word(&rest));) {
		const char *name = strsep(&word, "=");

		vec__push(&end->fields, { name, word ?: name });
	}
	return NULL;
}

struct error *latency_specs__set_from(void *plan, const char *text)
{
	return set_end(plan, SIDE_ENTRY, text);
}

struct error *latency_specs__set_to(void *plan, const char *text)
{
	return set_end(plan, SIDE_END, text);
}

static const struct named_field *find_field(const struct span_end *end, const char *name)
{
	vec__for_each(field, &end->fields)
		if (streq(field->name, name))
			return field;
	return NULL;
}

static struct error *check_keys(struct latency_plan *plan)
{
	for (enum call_side side = 0; side < SIDE_COUNT; side++) {
		vec__for_each(field, &plan->ends[side].fields) {
			if (span__is_key(field->name) &&
			    !find_field(&plan->ends[!side], field->name))
				return error__usage("%s has a value called %s, and %s has none",
						    end_options[side], field->name,
						    end_options[!side]);
			plan->key_count += side == SIDE_ENTRY && span__is_key(field->name);
		}
	}
	if (plan->key_count > SPAN_KEYS_MAX)
		return error__usage("a span takes at most %d keys", SPAN_KEYS_MAX);
	return NULL;
}

static struct error *check(struct latency_plan *plan)
{
	const struct measure_setup *setup = plan->setup;
	bool has_from = plan->ends[SIDE_ENTRY].text, has_to = plan->ends[SIDE_END].text;

	if (has_from != has_to)
		return error__usage("--from and --to go together");
	if (has_from == setup->request.options.timing.is_on)
		return error__usage(
			has_from ?
				"give either functions, or --from and --to. A command to run comes after '--'." :
				"nothing to time: name a function, or give --from and --to");
	if (setup->sampling.callchains && !plan->has_threshold)
		return error__usage("-g shows the stacks of slow calls, so it needs --slower-than");
	if (has_from && setup->request.options.timing.follows_all_tail_calls)
		return error__usage(
			"--follow-tail-calls goes with functions, not with --from and --to");
	TRY(check_keys(plan));
	if (plan->any_process && !plan->key_count)
		return error__usage("--any-process goes with a --from and a --to that have a key");
	return NULL;
}

static bool has_tracepoint_field(struct latency_plan *plan, const struct span_end *end,
				 const char *name)
{
	struct tracefs tracefs;
	const char *format =
		end->tracepoint && !failed(tracefs__open(&tracefs)) ?
			tracefs__read_event(&tracefs, &plan->arena, end->tracepoint, "format") :
			NULL;
	const struct tracepoint *tracepoint =
		format ? tracepoint__parse("", format, sizeof(long), &plan->arena) : NULL;

	return tracepoint && tracepoint__field(tracepoint, name);
}

static bool has_value(struct latency_plan *plan, enum call_side side, const char *name)
{
	return find_field(&plan->ends[side], name) ||
	       has_tracepoint_field(plan, &plan->ends[side], name);
}

/* @value is an expression, or the name of one of the spec's arguments. */
static struct error *add_to_spec(struct latency_plan *plan, struct requested_probe *probe,
				 const char *field, const char *value)
{
	AUTO_SPEC struct probe_spec spec = { .is_timed = !latency_plan__is_span(plan) };

	TRY(probe_spec__parse(&spec, probe->text));
	vec__for_each(argument, &spec.arguments) {
		if (streq(argument->name ?: argument->expression, value)) {
			value = argument->text + (argument->name ? strlen(argument->name) + 1 : 0);
			break;
		}
	}
	probe->text = arena__printf(&plan->arena, "%s %s=%s", probe->text, field, value);
	return NULL;
}

static struct error *add_value(struct latency_plan *plan, struct grouping *by)
{
	struct probe_request *request = &plan->setup->request;
	bool is_result = streq(by->text, "retval") || streq(by->text, "return");
	const char *value = is_result ? "$retval" : by->text;

	by->side = strstr(value, "$retval") ||
		   (!has_value(plan, SIDE_ENTRY, value) && has_value(plan, SIDE_END, value));
	by->field = arena__printf(&plan->arena, GROUPING_FIELD_PREFIX "%td",
				  by - plan->groupings.items);

	const struct span_end *end = &plan->ends[by->side];

	if (end->tracepoint) {
		by->field = find_field(end, value) ? find_field(end, value)->field : value;
		return NULL;
	}
	vec__for_each(probe, &request->probes)
		if (!end->text || probe == &request->probes.items[end->request])
			TRY(add_to_spec(plan, probe, by->field, value));
	return NULL;
}

static struct error *add_grouping(struct latency_plan *plan, const char *text)
{
	static const char *const kinds[] = {
		[BY_CALLER] = "caller", [BY_COMM] = "comm", [BY_PID] = "pid", [BY_CGROUP] = "cgroup"
	};
	struct grouping *by = vec__push(&plan->groupings, { .text = text });

	if (plan->groupings.len > GROUPINGS_MAX)
		return error__usage("--by takes at most %d items", GROUPINGS_MAX);
	for (size_t kind = BY_CALLER; kind < ARRAY_SIZE(kinds); kind++)
		by->kind = streq(text, kinds[kind]) ? kind : by->kind;
	if (by->kind == BY_CALLER && latency_plan__is_span(plan))
		return error__usage("a span has no caller; --by caller goes with functions");
	if (by->kind == BY_CALLER) {
		by->side = SIDE_END;
		by->field = CALLER_FIELD;
		plan->setup->request.options.timing.reads_caller = true;
	}
	return by->kind == BY_VALUE ? add_value(plan, by) : NULL;
}

/* Where both are at one address, the end has to fire first, and the kernel runs the newest first.
 */
static void put_from_first(struct latency_plan *plan)
{
	struct span_end *from = &plan->ends[SIDE_ENTRY], *to = &plan->ends[SIDE_END];
	struct requested_probe *probes = plan->setup->request.probes.items;

	if (!from->request)
		return;

	struct requested_probe first = probes[0];

	probes[0] = probes[1];
	probes[1] = first;
	from->request = 0;
	to->request = 1;
}

struct error *latency_specs__complete(struct latency_plan *plan)
{
	struct probe_options *options = &plan->setup->request.options;
	AUTO_VEC string_vec items = {};

	TRY(check(plan));
	put_from_first(plan);
	vec__for_each(list, &plan->by)
		text__split_list(&plan->arena, *list, &items);
	vec__for_each(item, &items)
		TRY(add_grouping(plan, *item));
	options->has_distinct_sites = true;
	options->timing.shows_values = plan->has_threshold;
	options->timing.keeps_stack =
		plan->setup->sampling.callchains || options->timing.reads_caller;
	return NULL;
}
