// SPDX-License-Identifier: GPL-2.0-or-later
#include "profile/columns.h"

#include "base/suggest.h"
#include "base/text.h"
#include "data/thread-state.h"

#define DEFAULT_QUANTUM 100000000

static u32 add(struct columns *columns, struct column wanted)
{
	vec__for_each(column, &columns->all)
		if (column->type == wanted.type && streq(column->title, wanted.title))
			return column - columns->all.items;
	vec__push(&columns->all, wanted);
	return columns->all.len - 1;
}

static bool has_field(const struct session *session, const struct column *column,
		      struct suggestions *near)
{
	vec__for_each(event, &session->recording.events.all) {
		const struct tracepoint *tracepoint =
			recording__tracepoint(&session->recording, *event);
		AUTO_VEC string_vec fields = {};

		if (tracepoint && (!column->event || strstr((*event)->name, column->event)))
			tracepoint__field_names(tracepoint, &fields);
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
	*column = (struct column){ &field_column_type, name, NULL, name };
	while (!has_field(session, column, near)) {
		const char *dot = strchr(column->field, '.');

		if (!dot)
			return false;
		column->event = arena__copy(&columns->arena, name, dot - name);
		column->field = dot + 1;
	}
	return true;
}

static struct error *find(struct columns *columns, const struct session *session, const char *name,
			  struct column *column)
{
	struct suggestions near = { .typed = name };

	for (const struct column_type *type = column_types; type->name; type++) {
		if (!strcasecmp(name, type->name) ||
		    (type->alias && !strcasecmp(name, type->alias))) {
			*column = (struct column){ .type = type, .title = type->title };
			return NULL;
		}
	}
	if (find_field(columns, session, name, &near, column))
		return suggestions__offer(&near, "", NULL);
	for (const struct column_type *type = column_types; type->name; type++)
		suggestions__consider(&near, type->name);

	struct error *err = suggestions__offer(&near, "", error__usage("unknown key '%s'", name));

	error__append(err, "\nThe keys are the fields of the recording's tracepoints, and:");
	for (const struct column_type *type = column_types; type->name; type++)
		error__append(err, " %s", type->name);
	return err;
}

static struct error *add_list(struct columns *columns, const struct session *session,
			      const char *list, bool sorts)
{
	AUTO_VEC string_vec names = {};

	text__split_list(&columns->arena, list, &names);
	vec__for_each(name, &names) {
		struct column column;

		TRY(find(columns, session, *name, &column));

		u32 index = add(columns, column);

		if (sorts && !vec__contains(&columns->sort_order, index))
			vec__push(&columns->sort_order, index);
	}
	return NULL;
}

static const char *default_keys(const struct session *session)
{
	bool has_tasks = !failed(recording__require(&session->recording, PERF_SAMPLE_TID, "task"));

	vec__for_each(event, &session->recording.events.all)
		if (event__is_wall(*event))
			return "state,comm,dso,symbol";
		else if (!event__is_dummy(*event) &&
			 !recording__tracepoint(&session->recording, *event))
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
	if (!columns->all.len)
		return error__usage("-F names no field");
	/* The columns that are not sort keys break ties, from left to right. */
	for (u32 i = 0; i < columns->all.len; i++) {
		if (!vec__contains(&columns->sort_order, i))
			vec__push(&columns->sort_order, i);
		if (choice->children && columns->all.items[i].type->metric == METRIC_OVERHEAD)
			columns->all.items[i].title = "Self";
	}
	vec__for_each(column, &columns->all)
		if (column->type->field)
			TRY(recording__require(&session->recording, column->type->field,
					       column->type->field_description));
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
	arena__free(&columns->arena);
}
