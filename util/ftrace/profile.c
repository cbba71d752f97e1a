// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/profile.h"

#include "ftrace/session.h"
#include "io/log.h"

struct profile_row {
	const struct ftrace_function *function;
	u64 count, total, max;
	u64 sort_value;
};

struct function_profile {
	struct ftrace_session *session;
	VEC(struct profile_row) rows; /* by a function's index, until they are sorted */
};

static struct error *on_call(void *state, const struct ftrace_record *record,
			     const struct ftrace_call *call)
{
	struct function_profile *profile = state;

	if (record->kind != FTRACE_RETURN || !call->is_whole)
		return NULL;

	const struct ftrace_function *function =
		ftrace_symbols__find(&profile->session->symbols, call->address);

	if (function->index >= profile->rows.len)
		vec__resize(&profile->rows, function->index + 1UL);

	struct profile_row *row = &profile->rows.items[function->index];

	row->function = function;
	row->count++;
	row->total += call->duration;
	row->max = max(row->max, call->duration);
	return NULL;
}

static int compare_rows(const void *left, const void *right)
{
	const struct profile_row *a = left, *b = right;

	return compare(b->sort_value, a->sort_value) ?:
						       strcmp(a->function->title, b->function->title);
}

static void sort_rows(struct function_profile *profile, enum profile_sort sort)
{
	size_t kept = 0;

	vec__for_each(row, &profile->rows) {
		if (!row->count)
			continue;
		row->sort_value = (u64[]){ row->total, row->total / row->count, row->max,
					   row->count, 0 }[sort];
		profile->rows.items[kept++] = *row;
	}
	profile->rows.len = kept;
	vec__sort(&profile->rows, compare_rows);
}

static struct error *print_row(const struct profile_row *row, struct rows *rows)
{
	const struct ftrace_function *function = row->function;
	u64 average = row->total / row->count;

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "total_ns", row->total, "%12.3f", (double)row->total / 1e3);
	ROWS_CELL(rows, "avg_ns", average, " %10.3f", (double)average / 1e3);
	ROWS_CELL(rows, "max_ns", row->max, " %10.3f", (double)row->max / 1e3);
	ROWS_CELL(rows, "calls", row->count, " %10" PRIu64, row->count);
	ROWS_CELL(rows, "name", function->name, "   %s", function->title);
	if (function->module)
		ROWS_VALUE(rows, "module", function->module);
	return rows__end_row(rows);
}

static struct error *print(const struct function_profile *profile, bool is_json)
{
	GUARD(rows__free) struct rows rows = { .is_json = is_json };

	if (!profile->rows.len)
		log__warn("no call was seen from its start to its end");
	rows__start(&rows);
	ftrace_session__report_omissions(profile->session, &rows);
	rows__begin_table(&rows, "rows");
	rows__label(&rows, "# Total (us)   Avg (us)   Max (us)      Count   Function\n");
	vec__for_each(row, &profile->rows)
		TRY(print_row(row, &rows));
	rows__end_table(&rows);
	return rows__finish(&rows);
}

static void function_profile__free(struct function_profile *profile)
{
	vec__free(&profile->rows);
}

struct error *ftrace_profile__run(struct ftrace_options *options, enum profile_sort sort,
				  bool is_json)
{
	AUTO_FTRACE_SESSION struct ftrace_session session = { options, .needs_symbols = true,
							      .stdout_is_taken = is_json };
	GUARD(function_profile__free) struct function_profile profile = { .session = &session };

	TRY(ftrace_session__open(&session));
	TRY(ftrace_session__run(&session,
				&(struct ftrace_consumer){ &profile, .on_call = on_call }));
	sort_rows(&profile, sort);
	TRY(print(&profile, is_json));
	return ftrace_session__finish(&session);
}
