// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/lock/table.h"

#include "analysis/lock/types.h"
#include "analysis/sort-keys.h"

enum {
	ACQUIRED,
	CONTENDED,
	AVG_WAIT,
	WAIT_TOTAL,
	WAIT_MAX,
	WAIT_MIN,
	FIELD_COUNT
};

static const char *const field_names[] = { "acquired", "contended", "avg_wait", "wait_total",
					   "wait_max", "wait_min",  NULL };

static const struct {
	const char *heading, *json_key;
	int width;
} columns[FIELD_COUNT] = {
	{ "acquired", "acquired", 10 },	   { "contended", "contended", 10 },
	{ "avg wait", "avg_wait_ns", 12 }, { "total wait", "wait_total_ns", 12 },
	{ "max wait", "wait_max_ns", 12 }, { "min wait", "wait_min_ns", 12 },
};

static u64 field_value(const void *item, int field)
{
	const struct lock_row *row = item;
	const u64 values[] = { row->acquired, row->contended, row->total / (row->contended ?: 1),
			       row->total,    row->max,	      row->min };

	return values[field];
}

struct error *lock_table__init(struct lock_table *table)
{
	const struct lock_table_options *options = table->options;
	bool is_report = options->layout != LAYOUT_CONTENTION;
	const char *usual = is_report ? "acquired,contended,avg_wait,wait_total,wait_max,wait_min" :
					"contended,wait_total,wait_max,avg_wait";

	TRY(sort_keys__parse("--field", options->fields ?: usual, field_names, &table->fields));
	TRY(sort_keys__parse("--key",
			     options->keys     ?:
				     is_report ? "acquired" :
						 "wait_total",
			     field_names, &table->keys));
	vec__for_each(key, &table->keys)
		if (!vec__contains(&table->fields, *key) && options->keys)
			vec__push(&table->fields, *key);
	return NULL;
}

static void print_duration(struct rows *rows, u64 time, int width)
{
	static const struct {
		double size;
		const char *name;
	} units[] = {
		{ 3600e9, "h " }, { 60e9, "m " }, { 1e9, "s " }, { 1e6, "ms" }, { 1e3, "us" }
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if ((double)time >= units[i].size) {
			rows__label(rows, "%*.2f %s ", width - 3, (double)time / units[i].size,
				    units[i].name);
			return;
		}
	}
	rows__label(rows, "%*" PRIu64 " ns ", width - 3, time);
}

static void print_fields(const struct lock_table *table, const struct lock_row *row)
{
	const char *separator = table->options->separator;
	struct rows *rows = table->rows;

	for (int field = 0; field < FIELD_COUNT; field++)
		ROWS_VALUE(rows, columns[field].json_key, field_value(row, field));
	vec__for_each(field, &table->fields) {
		u64 value = field_value(row, *field);

		if (separator)
			rows__label(rows, "%" PRIu64 "%s ", value, separator);
		else if (*field >= AVG_WAIT)
			print_duration(rows, value, columns[*field].width);
		else
			rows__label(rows, "%*" PRIu64 " ", columns[*field].width, value);
	}
}

static void print_heading(const struct lock_table *table)
{
	enum lock_grouping grouping = table->stats->options->grouping;
	const char *separator = table->options->separator;
	const char *const names[][2] = {
		[LOCKS_BY_CALLER] = { "type", "caller" },
		[LOCKS_BY_THREAD] = { "pid", "comm" },
		[LOCKS_BY_HOLDER] = { "pid", "owner" },
		[LOCKS_BY_ADDRESS] = { "address", "symbol" },
		[LOCKS_BY_NAME] = {},
	};
	bool is_report = table->options->layout == LAYOUT_REPORT;
	struct rows *rows = table->rows;

	rows__label(rows, "%s",
		    separator ? "# output: " :
		    is_report ? "                Name " :
				"");
	vec__for_each(field, &table->fields)
		rows__label(rows, "%*s%s ", separator ? 0 : columns[*field].width,
			    columns[*field].heading, separator ?: "");
	if (is_report)
		rows__label(rows, "\n\n");
	else if (!separator)
		rows__label(rows, "%*s   %s\n\n", grouping == LOCKS_BY_ADDRESS ? 18 : 12,
			    names[grouping][0], names[grouping][1]);
	else if (grouping == LOCKS_BY_ADDRESS)
		rows__label(rows, "address%s symbol%s type\n", separator, separator);
	else
		rows__label(rows, "%s%s %s%s%s\n", names[grouping][0], separator,
			    names[grouping][1], table->stats->options->by_stack ? separator : "",
			    table->stats->options->by_stack ? " stacktrace" : "");
}

/* The two columns that say what a row of lock contention is of. */
static void print_subject(const struct lock_table *table, int width, const char *kind,
			  const char *name)
{
	const char *separator = table->options->separator;

	rows__label(table->rows, "%*s%s ", separator ? 0 : width, kind, separator ?: "  ");
	if (separator)
		buf__field(&table->rows->out, "", name, separator);
	else
		rows__label(table->rows, "%s", name);
}

static void print_task(const struct lock_table *table, struct lock_task task)
{
	s32 tid = task.comm ? task.tid : -1;
	AUTO_FREE char *number = xasprintf("%d", tid);

	ROWS_VALUE(table->rows, "tid", tid);
	ROWS_VALUE(table->rows, "comm", task.comm);
	if (table->options->layout == LAYOUT_CONTENTION)
		print_subject(table, 12, number, task.comm ?: "Unknown");
}

static void print_caller(const struct lock_table *table, const struct lock_row *row)
{
	const char *lock = row->has_many_locks ? "" : lock_stats__name(table->stats, &row->first);
	AUTO_BUF struct buf caller = {};
	struct rows *rows = table->rows;

	if (row->first.caller != NO_LOCATION)
		frame__describe(&table->stats->session->locations, row->first.caller, &caller);
	ROWS_VALUE(rows, "type", lock_type__name(row->first.type));
	ROWS_VALUE(rows, "caller", caller.len ? buf__string(&caller) : NULL);
	ROWS_VALUE(rows, "lock", *lock ? lock : NULL);
	print_subject(table, 12, lock_type__name(row->first.type),
		      caller.len ? buf__string(&caller) : "Unknown");
	if (*lock && !table->options->separator)
		rows__label(rows, "  (lock %s)", lock);
}

static void print_lock(const struct lock_table *table, const struct lock_row *row)
{
	const char *name = lock_stats__name(table->stats, &row->first);
	const char *type = lock_type__name(row->first.type), *separator = table->options->separator;
	AUTO_FREE char *family = xstrndup(type, strcspn(type, ":"));
	AUTO_FREE char *address = xasprintf("%016" PRIx64, row->first.address);
	struct rows *rows = table->rows;

	if (table->stats->options->grouping == LOCKS_BY_ADDRESS)
		ROWS_VALUE(rows, "address", AS_ADDRESS(row->first.address));
	ROWS_VALUE(rows, "lock", *name ? name : NULL);
	ROWS_VALUE(rows, "type", family);
	if (table->options->layout != LAYOUT_CONTENTION)
		return;
	print_subject(table, 18, address, name);
	rows__label(rows, "%s %s%s%s", separator ?: "", separator ? "" : "(", family,
		    separator ? "" : ")");
}

static void print_holder(const struct lock_table *table, const struct lock_row *row)
{
	struct rows *rows = table->rows;

	if (!row->top_holder.comm || table->stats->options->grouping == LOCKS_BY_HOLDER)
		return;
	ROWS_VALUE(rows, "holder_comm", row->top_holder.comm);
	ROWS_VALUE(rows, "holder_tid", row->top_holder.tid);
	ROWS_VALUE(rows, "holder_wait_ns", row->top_holder_total);
	if (table->options->layout == LAYOUT_CONTENTION && !table->options->separator)
		rows__label(rows, "  (held by %s:%d for %.0f%%)", row->top_holder.comm,
			    row->top_holder.tid,
			    100.0 * (double)row->top_holder_total / (double)(row->total ?: 1));
}

static void print_stack(const struct lock_table *table, const struct lock_row *row)
{
	struct lock_stats *stats = table->stats;
	const char *separator = table->options->separator;
	const u32 *frames = intern__get(&stats->stacks, row->first.stack - 1);
	size_t depth = intern__size(&stats->stacks, row->first.stack - 1) / sizeof(u32);

	if (!separator) {
		frames__print(&stats->session->locations, frames, depth, "\t\t\t", table->rows);
		return;
	}
	for (size_t i = 0; i < depth; i++) {
		rows__label(table->rows, "%s ", i ? " :" : separator);
		frame__describe(&stats->session->locations, frames[i], &table->rows->out);
	}
}

/* In lock report and lock info. */
static void print_name(const struct lock_table *table, const struct lock_row *row)
{
	bool is_thread = table->stats->options->grouping == LOCKS_BY_THREAD;
	const char *name =
		is_thread ? row->first.waiter.comm : lock_stats__name(table->stats, &row->first);

	if (table->options->layout == LAYOUT_INFO && is_thread)
		rows__label(table->rows, "%10d: %s", row->first.waiter.tid, name);
	else if (table->options->layout == LAYOUT_INFO)
		rows__label(table->rows, " %#" PRIx64 ": %s", row->first.address,
			    *name ? name : "[unknown]");
	else if (*name || is_thread)
		rows__label(table->rows, "%20s ", name);
	else
		rows__label(table->rows, "%#20" PRIx64 " ", row->first.address);
}

static struct error *print_row(const struct lock_table *table, const struct lock_row *row)
{
	enum lock_grouping grouping = table->stats->options->grouping;

	rows__begin_row(table->rows, NULL);
	if (table->options->layout != LAYOUT_CONTENTION)
		print_name(table, row);
	if (table->options->layout != LAYOUT_INFO)
		print_fields(table, row);
	if (grouping == LOCKS_BY_CALLER)
		print_caller(table, row);
	else if (grouping == LOCKS_BY_THREAD || grouping == LOCKS_BY_HOLDER)
		print_task(table,
			   grouping == LOCKS_BY_THREAD ? row->first.waiter : row->first.holder);
	else
		print_lock(table, row);
	print_holder(table, row);
	if (row->first.stack)
		print_stack(table, row);
	return rows__end_row(table->rows);
}

static u64 ascending_key(const void *item, int is_thread)
{
	const struct lock_row *row = item;

	return ~(is_thread ? (u32)row->first.waiter.tid : row->first.address);
}

struct error *lock_table__print(struct lock_table *table)
{
	const struct lock_table_options *options = table->options;
	struct lock_stats *stats = table->stats;
	int is_thread = stats->options->grouping == LOCKS_BY_THREAD;
	bool is_info = options->layout == LAYOUT_INFO;
	u64 left = options->entries ?: UINT64_MAX;

	sort_keys__sort(is_info ? &(int_vec){ &is_thread, 1, 1 } : &table->keys, stats->rows.items,
			stats->rows.len, sizeof(struct lock_row),
			is_info ? ascending_key : field_value);
	if (table->has_heading && is_info)
		rows__label(table->rows, is_thread ? " Thread ID: comm\n" :
						     "Address of instance: name of class\n");
	else if (table->has_heading)
		print_heading(table);
	rows__begin_table(table->rows, "rows");
	vec__for_each(row, &stats->rows) {
		if (options->layout == LAYOUT_CONTENTION && !row->contended)
			continue;
		if (!left--)
			break;
		TRY(print_row(table, row));
	}
	rows__end_table(table->rows);
	return NULL;
}

void lock_table__free(struct lock_table *table)
{
	vec__free(&table->fields);
	vec__free(&table->keys);
}
