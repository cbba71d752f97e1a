// SPDX-License-Identifier: GPL-2.0-or-later
#include "columns/columns.h"

#include "base/suggest.h"
#include "base/text.h"
#include "data/thread-state.h"
#include "series/series.h"

#define DEFAULT_QUANTUM 100000000

static const struct column_type *const tables[] = { column_types, tracepoint_column_types,
						    branch_column_types, memory_column_types };

#define for_each_type(type)                                \
	for (size_t i_ = 0; i_ < ARRAY_SIZE(tables); i_++) \
		for (const struct column_type *type = tables[i_]; (type)->name; (type)++)

static u32 add(struct columns *columns, struct column wanted)
{
	vec__for_each(column, &columns->all)
		if (column->type == wanted.type && streq(column->title, wanted.title))
			return column - columns->all.items;
	vec__push(&columns->all, wanted);
	return columns->all.len - 1;
}

/* "%2" is the second event. */
bool column__has_event(const struct column *column, const struct event *event)
{
	u64 number;

	if (column->event && *column->event == '%' && text__to_u64(column->event + 1, &number))
		return number == event->merged_index + 1ULL;
	return !column->event || strstr(event->name, column->event);
}

static bool has_field(const struct session *session, const struct column *column,
		      struct suggestions *near)
{
	vec__for_each(event, &session->recording.events.all) {
		AUTO_VEC string_vec fields = {};

		if (column__has_event(column, *event))
			series__field_names(session, *event, &fields);
		vec__for_each(field, &fields) {
			if (alias__is_within(*field, column->field))
				return true;
			suggestions__consider(near, *field);
		}
	}
	return false;
}

/* Looks for "[EVENT.]FIELD" among the recording's tracepoints. A struct's member has dots too. */
static bool find_field(struct columns *columns, const struct session *session, const char *name,
		       struct suggestions *near, struct column *column)
{
	bool is_raw = ends_with(name, "/raw");

	name = arena__copy(&columns->arena, name, strlen(name) - (is_raw ? strlen("/raw") : 0));
	*column = (struct column){ &field_column_type, name, NULL, name, .is_raw = is_raw };
	while (!has_field(session, column, near)) {
		const char *dot = strchr(column->field, '.');

		if (!dot)
			return false;
		column->event = arena__copy(&columns->arena, name, dot - name);
		column->field = dot + 1;
		column->title += dot == name;
	}
	return true;
}

/* The events of a live session have no samples yet to judge by. */
static struct error *require_field(const struct recording *recording,
				   const struct column_type *type)
{
	vec__for_each(event, &recording->events.all)
		if (type->field && recording->is_live && !event__is_dummy(*event) &&
		    !event__has(*event, type->field))
			return error__new("these events are sampled without what the key %s shows",
					  type->name);
	return type->field ? recording__require(recording, type->field, type->field_description) :
			     NULL;
}

static bool find_type(const char *name, bool by_start, struct column *column)
{
	for_each_type(type)
	{
		if (by_start ? !strncasecmp(name, type->name, strlen(name)) :
			       !strcasecmp(name, type->name) ||
				       (type->alias && !strcasecmp(name, type->alias))) {
			*column = (struct column){ .type = type, .title = type->title };
			return true;
		}
	}
	return false;
}

static struct error *find(struct columns *columns, const struct session *session, const char *name,
			  struct column *column)
{
	struct suggestions near = { .typed = name };

	/* A tracepoint's field may be called as a key is that its samples lack, such as "weight".
	 */
	if (find_type(name, false, column) && (session->series || !column->type->yields_to_field) &&
	    !failed(require_field(&session->recording, column->type)))
		return NULL;
	if (find_field(columns, session, name, &near, column) || find_type(name, false, column) ||
	    (*name && find_type(name, true, column)))
		return suggestions__offer(&near, "", NULL);
	for_each_type(type) suggestions__consider(&near, type->name);

	struct error *err = suggestions__offer(&near, "", error__usage("unknown key '%s'", name));

	error__append(err, "\nThe keys are the fields of the recording's tracepoints, and:");
	for_each_type(type) error__append(err, " %s", type->name);
	return err;
}

/* Appends a list's names, with every field of every tracepoint in place of "trace_fields". */
static struct error *split_keys(struct columns *columns, const struct session *session,
				const char *list, string_vec *names)
{
	AUTO_VEC string_vec words = {};

	text__split_list(&columns->arena, list, &words);
	vec__for_each(word, &words) {
		size_t before = names->len;

		if (!streq(*word, "trace_fields")) {
			vec__push(names, *word);
			continue;
		}
		vec__for_each(event, &session->recording.events.all)
			series__field_names(session, *event, names);
		if (names->len == before)
			return error__new("the key trace_fields needs a tracepoint with fields");
		for (size_t i = before; i < names->len; i++)
			names->items[i] = arena__printf(&columns->arena, ".%s", names->items[i]);
	}
	return NULL;
}

/* In a hierarchy each key is a level, but those in braces share one. */
static struct error *add_list(struct columns *columns, const struct session *session,
			      const char *list, bool sorts)
{
	AUTO_VEC string_vec names = {};
	bool in_braces = false;

	TRY(split_keys(columns, session, list, &names));
	vec__for_each(name, &names) {
		const char *start = *name + (**name == '{');
		bool joins = in_braces, closes = ends_with(start, "}");
		size_t count = columns->all.len;
		struct column column;

		if (**name == '{' ? in_braces : closes && !in_braces)
			return error__usage("the braces in '%s' do not pair up", list);
		in_braces = (in_braces || **name == '{') && !closes;
		TRY(find(columns, session,
			 arena__copy(&columns->arena, start, strlen(start) - closes), &column));
		column.level = columns->levels - (joins && columns->levels);

		u32 index = add(columns, column);

		if (index == count && !column.type->metric)
			columns->levels = column.level + 1;
		if (sorts && !vec__contains(&columns->sort_order, index))
			vec__push(&columns->sort_order, index);
	}
	return in_braces ? error__usage("the braces in '%s' do not pair up", list) : NULL;
}

static const char *default_keys(const struct session *session)
{
	bool has_tasks = !failed(recording__require(&session->recording, PERF_SAMPLE_TID, "task"));
	AUTO_VEC string_vec fields = {};

	vec__for_each(event, &session->recording.events.all)
		if (event__is_wall(*event))
			return "state,comm,dso,symbol";
		else if (!event__is_dummy(*event) && !series__field_names(session, *event, &fields))
			return has_tasks ? "comm,dso,symbol" : "dso,symbol";
	return "trace";
}

static struct error *add_metrics(struct columns *columns, const struct session *session,
				 const struct column_choice *choice)
{
	/* They sort first, unless -s gives them another place. */
	TRY(add_list(columns, session, choice->children ? "overhead_children,overhead" : "overhead",
		     !strstr(choice->sort ?: "", "overhead")));
	TRY(add_list(columns, session, choice->cpu_utilization ? "overhead_sys,overhead_us" : "",
		     false));
	TRY(add_list(columns, session, choice->samples ? "sample" : "", false));
	return add_list(columns, session, choice->period ? "period" : "", false);
}

static struct error *set_quantum(struct columns *columns, const char *text)
{
	columns->quantum = DEFAULT_QUANTUM;
	if (!columns__find(columns, "time"))
		return text ? error__usage("--time-quantum goes with -s time") : NULL;
	if (text && (!text__to_duration(text, &columns->quantum) || !columns->quantum))
		return error__usage("--time-quantum takes a time such as 10ms or 1s, not '%s'",
				    text);
	return NULL;
}

static struct error *check_fields(const struct columns *columns, const struct recording *recording,
				  const struct column_choice *choice)
{
	bool has_namespaces = false;

	vec__for_each(column, &columns->all) {
		if (column->type->needs_branches && !choice->has_branches)
			return error__usage(
				"the key %s is for a report on branches, of a recording made with -b or -j",
				column->type->name);
		if (column->type->of_total && choice->hierarchy)
			return error__usage("--hierarchy cannot have the key %s; use local_%s",
					    column->type->name, column->type->name);
		/* A memory profile has its columns of latencies in any case, and warns. */
		if (!choice->is_of_memory || column->type->field != PERF_SAMPLE_WEIGHT_TYPE)
			TRY(require_field(recording, column->type));
	}
	vec__for_each(event, &recording->events.all)
		has_namespaces |= (*event)->attr.namespaces;
	if (columns__find(columns, "cgroup_id") && !has_namespaces)
		return error__new(
			"the tasks have no cgroup namespace to sort by. Record with --namespaces.");
	return NULL;
}

struct error *columns__bind(struct columns *columns, const struct recording *recording,
			    const struct column_choice *choice)
{
	TRY(check_fields(columns, recording, choice));
	topology__free(&columns->topology);
	return columns__find(columns, "socket") ?
		       topology__read_sockets(&columns->topology, recording) :
		       NULL;
}

struct error *columns__choose(struct columns *columns, const struct session *session,
			      const struct column_choice *choice)
{
	const char *fields = choice->fields ?: "+", *sort = choice->sort ?: "+";
	bool default_fields = skip_prefix(fields, "+", &fields);
	bool default_sort = skip_prefix(sort, "+", &sort) && (default_fields || choice->sort);

	if (choice->sort && !choice->sort[strspn(choice->sort, ", ")])
		return error__usage("-s names no key");
	columns->symbol_leads = !choice->fields && choice->sort && starts_with(choice->sort, "sym");
	if (default_fields)
		TRY(add_metrics(columns, session, choice));
	TRY(add_list(columns, session, fields, false));
	if (!default_fields && choice->samples)
		TRY(add_list(columns, session, "sample", false));
	if (!default_fields && choice->period)
		TRY(add_list(columns, session, "period", false));
	if (default_sort)
		TRY(add_list(columns, session, choice->keys ?: default_keys(session), true));
	TRY(add_list(columns, session, sort, true));
	TRY(add_list(columns, session, choice->last_keys ?: "", true));
	TRY(add_list(columns, session, choice->parent ? "parent" : "", false));
	if (!columns->all.len)
		return error__usage("-F names no field");
	/* The columns that are not sort keys break ties, from left to right. */
	for (u32 i = 0; i < columns->all.len; i++) {
		if (!vec__contains(&columns->sort_order, i))
			vec__push(&columns->sort_order, i);
		columns->all.items[i].level *= choice->hierarchy;
		columns->all.items[i].is_raw |= choice->raw_trace;
		if (choice->children && columns->all.items[i].type->metric == METRIC_OVERHEAD)
			columns->all.items[i].title = "Self";
	}
	if (choice->hierarchy && !columns->levels)
		return error__usage("--hierarchy needs a key to group by");
	columns->levels *= choice->hierarchy;
	columns->nanoseconds = choice->nanoseconds;
	TRY(series__is_merged(session) ? check_fields(columns, &session->recording, choice) :
					 columns__bind(columns, &session->recording, choice));
	TRY(columns__find(columns, "state") ? recording__require_states(&session->recording) :
					      NULL);
	return set_quantum(columns, choice->quantum);
}

const struct column *columns__find(const struct columns *columns, const char *name)
{
	vec__for_each(column, &columns->all)
		if (column->type->name && streq(column->type->name, name))
			return column;
	return NULL;
}

bool columns__read_symbols(const struct columns *columns)
{
	vec__for_each(column, &columns->all)
		if (column->type->reads_symbols)
			return true;
	return false;
}

bool columns__read_lines(const struct columns *columns)
{
	vec__for_each(column, &columns->all)
		if (column->type->reads_lines)
			return true;
	return false;
}

void columns__free(struct columns *columns)
{
	vec__free(&columns->all);
	vec__free(&columns->sort_order);
	topology__free(&columns->topology);
	arena__free(&columns->arena);
}
