// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/fields.h"

#include "arch/code.h"
#include "base/suggest.h"
#include "base/text.h"
#include "io/log.h"
#include "resolve/stack.h"

#define TASK_FIELDS (FIELD_COMM | FIELD_PID | FIELD_TID)
#define MEMORY_FIELDS                                                                   \
	(FIELD_ADDR | FIELD_DATA_SRC | FIELD_WEIGHT | FIELD_INS_LAT | FIELD_PHYS_ADDR | \
	 FIELD_DATA_PAGE_SIZE | FIELD_CODE_PAGE_SIZE)

#define FIELD_NAME(id, name) name,
static const char *const field_names[] = { SCRIPT_FIELDS(FIELD_NAME) };

static const char *const type_names[OUTPUT_TYPE_COUNT] = {
	[PERF_TYPE_HARDWARE] = "hw",	  [PERF_TYPE_SOFTWARE] = "sw",
	[PERF_TYPE_TRACEPOINT] = "trace", [PERF_TYPE_RAW] = "raw",
	[PERF_TYPE_BREAKPOINT] = "break", [OUTPUT_TYPE_SYNTH] = "synth",
};

/* The fields that need something of a sample_type, and the options of record that give it. */
static const struct field_source {
	u64 fields, sample_type;
	const char *options;
} sources[] = {
	{ TASK_FIELDS, PERF_SAMPLE_TID, NULL },
	{ FIELD_CPU, PERF_SAMPLE_CPU, "-R, -a or -C" },
	{ FIELD_TIME | FIELD_TOD, PERF_SAMPLE_TIME, "-T" },
	{ FIELD_ADDR, PERF_SAMPLE_ADDR, "-d" },
	{ FIELD_DATA_SRC, PERF_SAMPLE_DATA_SRC, "-d" },
	{ FIELD_WEIGHT, PERF_SAMPLE_WEIGHT_TYPE, "-W" },
	{ FIELD_INS_LAT | FIELD_RETIRE_LAT, PERF_SAMPLE_WEIGHT_STRUCT, "-W" },
	{ FIELD_PHYS_ADDR, PERF_SAMPLE_PHYS_ADDR, "--phys-data" },
	{ FIELD_DATA_PAGE_SIZE, PERF_SAMPLE_DATA_PAGE_SIZE, "--data-page-size" },
	{ FIELD_CODE_PAGE_SIZE, PERF_SAMPLE_CODE_PAGE_SIZE, "--code-page-size" },
	{ FIELD_IREGS, PERF_SAMPLE_REGS_INTR, "-I" },
	{ FIELD_UREGS, PERF_SAMPLE_REGS_USER, "--user-regs" },
	{ BRANCH_LIST_FIELDS | BRANCH_PATH_FIELDS, PERF_SAMPLE_BRANCH_STACK, "-b" },
	{ FIELD_METRIC, PERF_SAMPLE_READ, "-e '{EVENT,EVENT}:S'" },
};

static struct error *find_field(const char *name, u64 *field)
{
	struct suggestions near = { .typed = name };

	for (size_t i = 0; i < FIELD_COUNT; i++) {
		*field = 1ULL << i;
		if (streq(name, field_names[i]))
			return suggestions__offer(&near, "", NULL);
		suggestions__consider(&near, field_names[i]);
	}

	struct error *err = suggestions__offer(&near, "", error__usage("unknown field '%s'", name));

	error__append(err, "\nThe fields are:");
	for (size_t i = 0; i < FIELD_COUNT; i++)
		error__append(err, " %s", field_names[i]);
	return err;
}

static struct error *parse_list(const char *list, struct field_request *change)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, list, &names);
	change->replaces = !names.len;
	vec__for_each(name, &names) {
		bool removes = **name == '-', relative = removes || **name == '+';
		u64 field;

		TRY(find_field(*name + relative, &field));
		change->replaces |= !relative;
		change->added = removes ? change->added & ~field : change->added | field;
		change->removed = removes ? change->removed | field : change->removed & ~field;
	}
	return NULL;
}

static void apply(struct field_request *request, struct field_request change)
{
	if (change.replaces) {
		*request = change;
		return;
	}
	request->added = (request->added & ~change.removed) | change.added;
	request->required = (request->required & ~change.removed) | change.required;
	request->removed = (request->removed & ~change.added) | change.removed;
}

static struct error *parse_typed(struct field_requests *requests, const char *name,
				 const char *list)
{
	struct field_request change = {};
	size_t type = 0;

	while (type < OUTPUT_TYPE_COUNT && !(type_names[type] && streq(name, type_names[type])))
		type++;
	if (type == OUTPUT_TYPE_COUNT)
		return error__usage(
			"unknown type of event '%s'; -F takes hw, sw, trace, raw, break and synth",
			name);
	TRY(parse_list(list, &change));
	if (change.added & FIELD_TRACE && type != PERF_TYPE_TRACEPOINT)
		return error__usage("the field 'trace' is for tracepoints, not for '%s'", name);
	apply(&requests->by_type[type], change);
	return NULL;
}

struct error *field_requests__parse(void *value, const char *list)
{
	struct field_requests *requests = value;
	struct field_request change = {};
	const char *colon = strchr(list, ':');
	AUTO_FREE char *type_name = colon ? xstrndup(list, colon - list) : NULL;

	if (colon)
		return parse_typed(requests, type_name, colon + 1);
	TRY(parse_list(list, &change));
	if (!change.added && !change.removed)
		return error__usage("-F names no field");
	change.required = change.added;
	for (size_t type = 0; type < OUTPUT_TYPE_COUNT; type++)
		apply(&requests->by_type[type], change);
	return NULL;
}

u64 field_requests__added(const struct field_requests *requests)
{
	u64 added = 0;

	for (size_t type = 0; type < OUTPUT_TYPE_COUNT; type++)
		added |= requests->by_type[type].added;
	return added;
}

static const struct field_request *request_for(const struct field_requests *requests,
					       const struct event *event)
{
	u32 type = event->attr.type;

	return &requests->by_type[type < OUTPUT_TYPE_SYNTH ? type : OUTPUT_TYPE_OTHER];
}

static u64 usual_fields(const struct event *event, bool has_stack)
{
	u64 fields = FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT;

	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		return fields | FIELD_TRACE | (has_stack ? USUAL_CODE_FIELDS : 0);
	if (event->attr.type == PERF_TYPE_RAW)
		fields |= MEMORY_FIELDS;
	if (event->attr.type == PERF_TYPE_SOFTWARE &&
	    event->attr.config == PERF_COUNT_SW_BPF_OUTPUT && !event__is_off_cpu(event))
		fields |= FIELD_BPF_OUTPUT;
	return fields | FIELD_PERIOD | USUAL_CODE_FIELDS;
}

static u64 unrecorded_fields(const struct event *event, bool has_stack)
{
	u64 fields = event__has_states(event) ? 0 : FIELD_STATE;

	for (const struct field_source *at = sources; at < sources + ARRAY_SIZE(sources); at++)
		if (!event__has(event, at->sample_type))
			fields |= at->fields;
	if (!event__has(event, PERF_SAMPLE_IP) && !has_stack)
		fields |= CODE_FIELDS | FIELD_SRCCODE | FIELD_INSN | FIELD_INSNLEN;
	/* The path between two branches is known only if no branch was left out. */
	if (!(event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_ANY))
		fields |= BRANCH_PATH_FIELDS;
	return fields;
}

/* Without 'ip', the names that were asked for describe the other addresses, if there are any. */
static u32 code_fields(u64 fields, u64 added)
{
	if (fields & FIELD_IP)
		return fields & CODE_FIELDS;
	if (added & (FIELD_ADDR | BRANCH_LIST_FIELDS | BRANCH_PATH_FIELDS))
		return 0;
	return added & CODE_FIELDS ? fields & CODE_FIELDS : 0;
}

struct event_fields field_requests__choose(const struct field_requests *requests,
					   const struct event *event, bool hide_stacks)
{
	const struct field_request *request = request_for(requests, event);
	bool has_stack = event__has_stack(event) && !hide_stacks;
	u64 wanted = ((request->replaces ? 0 : usual_fields(event, has_stack)) | request->added) &
		     ~request->removed;
	u64 fields = wanted & ~unrecorded_fields(event, has_stack);
	u32 of_code = code_fields(fields, request->added);

	if (event->attr.type != PERF_TYPE_TRACEPOINT)
		wanted &= ~FIELD_TRACE;
	return (struct event_fields){ fields, of_code, has_stack && of_code, .is_hidden = !wanted };
}

static struct error *missing_field_error(const struct recording *recording, u64 missing)
{
	int index = __builtin_ctzll(missing);
	u64 field = 1ULL << index;
	struct error *err = error__new("cannot print '%s': no event of %s recorded it",
				       field_names[index], recording->path);

	for (const struct field_source *at = sources; at < sources + ARRAY_SIZE(sources); at++)
		if (at->fields & field && at->options)
			error__append(err, ". Record with %s.", at->options);
	if (field == FIELD_STATE)
		error__append(err, ". Record with --wall or --off-cpu.");
	/* perf2bolt gives up unless it finds exactly this line. */
	if (field == FIELD_ADDR) {
		AUTO_BUF struct buf name = {};

		buf__text(&name, recording->events.all.items[0]->name);
		error__append(err,
			      "\nSamples for '%s' event do not have ADDR attribute set. "
			      "Cannot print 'addr' field.",
			      buf__string(&name));
	}
	return err;
}

struct error *field_requests__check(const struct field_requests *requests,
				    const struct recording *recording, u64 printed)
{
	u64 added = 0, required = 0;
	bool has_tracepoint = false;

	vec__for_each(event, &recording->events.all) {
		added |= request_for(requests, *event)->added;
		required |= request_for(requests, *event)->required;
		has_tracepoint |= (*event)->attr.type == PERF_TYPE_TRACEPOINT;
	}
	/* Beside other fields, scripts ask for it of any recording. */
	if (printed == FIELD_TRACE && !has_tracepoint)
		log__warn("cannot print 'trace': %s has no tracepoint", recording->path);
	/* Scripts ask for these of any recording, since perf prints nothing for them. */
	required &= ~(BRANCH_LIST_FIELDS | FIELD_METRIC);
	if (required & ~printed)
		return missing_field_error(recording, required & ~printed);
	if (printed & (FIELD_INSN | FIELD_INSNLEN | BRANCH_PATH_FIELDS))
		TRY(code__check_decoder());
	if (added & FIELD_SYMOFF && !(printed & FIELD_SYM))
		return error__usage("the field 'symoff' needs 'sym'");
	if (added & FIELD_DSOFF && !(printed & (FIELD_IP | FIELD_ADDR | BRANCH_LIST_FIELDS)))
		return error__usage("the field 'dsoff' needs an address, such as 'ip'");
	if (added & ~printed)
		log__warn_error(missing_field_error(recording, added & ~printed));
	return NULL;
}
