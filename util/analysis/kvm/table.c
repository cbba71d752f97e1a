// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kvm/table.h"

#define MIN_NAME_WIDTH 20

const char *const kvm_subject_names[] = { "vmexit", "mmio", "ioport", NULL };

struct table {
	const struct kvm_timing *timing;
	VEC(struct kvm_total) totals;
	u64 count, sum;
	int name_width;
};

static double microseconds(u64 nanoseconds)
{
	return (double)nanoseconds / 1e3;
}

static double percent(u64 part, u64 whole)
{
	return whole ? 100.0 * (double)part / (double)whole : 0;
}

static const char *name_of(const struct kvm_timing *timing, u32 name)
{
	return intern__get(timing->names, name);
}

static u64 mean_of(const struct kvm_total *total)
{
	return total->sum / total->stats.count;
}

static u64 sort_value(const struct kvm_total *total, enum kvm_sort_key key)
{
	switch (key) {
	case KVM_BY_COUNT:
		return total->stats.count;
	case KVM_BY_TOTAL:
		return total->sum;
	case KVM_BY_MAX:
		return total->max;
	case KVM_BY_MIN:
		return total->min;
	default:
		return mean_of(total);
	}
}

static int compare_totals(const void *left, const void *right, void *table)
{
	const struct kvm_timing *timing = ((const struct table *)table)->timing;
	const struct kvm_total *a = left, *b = right;

	return compare(sort_value(b, timing->options->key), sort_value(a, timing->options->key)) ?:
		       strcmp(name_of(timing, a->name), name_of(timing, b->name));
}

static void collect(struct table *table)
{
	vec__for_each(total, &table->timing->totals) {
		if (!total->stats.count)
			continue;
		vec__push(&table->totals, *total);
		table->count += total->stats.count;
		table->sum += total->sum;
		table->name_width =
			max(table->name_width, (int)strlen(name_of(table->timing, total->name)));
	}
	if (table->totals.len)
		qsort_r(table->totals.items, table->totals.len, sizeof(struct kvm_total),
			compare_totals, table);
}

static struct error *print_slow(const struct kvm_timing *timing, struct rows *rows)
{
	rows__begin_table(rows, "slow");
	vec__for_each(slow, &timing->slow) {
		const char *name = name_of(timing, slow->name);
		u64 time = slow->end - slow->start;

		rows__begin_row(rows, NULL);
		ROWS_CELL(rows, "time", AS_TIME(slow->end), "%" PRIu64, slow->end);
		ROWS_CELL(rows, "pid", slow->pid, " VM %d", slow->pid);
		if (slow->vcpu != UNKNOWN_VCPU)
			ROWS_CELL(rows, "vcpu", slow->vcpu, ", vcpu %d", slow->vcpu);
		ROWS_CELL(rows, "name", name, ": %s event", name);
		ROWS_CELL(rows, "duration_ns", time, " took %" PRIu64 "usec", time / 1000);
		TRY(rows__end_row(rows));
	}
	rows__end_table(rows);
	return NULL;
}

static void print_heading(const struct table *table, struct rows *rows)
{
	static const char *const titles[] = { "VM-EXIT", "MMIO Access", "IO Port Access" };
	const struct kvm_stat_options *options = table->timing->options;

	ROWS_CELL(rows, "event", kvm_subject_names[options->subject], "\n\nAnalyze events for ");
	if (options->pids)
		ROWS_CELL(rows, "pids", options->pids, "pid(s) %s, ", options->pids);
	else
		rows__label(rows, "all VMs, ");
	if (options->has_vcpu)
		ROWS_CELL(rows, "vcpu", options->vcpu, "VCPU %" PRIu64 ":\n\n", options->vcpu);
	else
		rows__label(rows, "all VCPUs:\n\n");
	rows__label(rows, "%*s %10s %9s %9s %11s %11s %16s \n\n", table->name_width,
		    titles[options->subject], "Samples", "Samples%", "Time%", "Min Time",
		    "Max Time", "Avg time");
}

static struct error *print_total(const struct table *table, const struct kvm_total *total,
				 struct rows *rows)
{
	const char *name = name_of(table->timing, total->name);
	double of_count = percent(total->stats.count, table->count);
	double of_time = percent(total->sum, table->sum);
	double error = stats__std_error_percent(&total->stats);

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, "name", name, "%*s ", table->name_width, name);
	ROWS_CELL(rows, "samples", total->stats.count, "%10" PRIu64 " ", total->stats.count);
	ROWS_CELL(rows, "samples_percent", of_count, "%8.2f%% ", of_count);
	ROWS_CELL(rows, "time_percent", of_time, "%8.2f%% ", of_time);
	ROWS_VALUE(rows, "total_ns", total->sum);
	ROWS_CELL(rows, "min_ns", total->min, "%9.2fus ", microseconds(total->min));
	ROWS_CELL(rows, "max_ns", total->max, "%9.2fus ", microseconds(total->max));
	ROWS_CELL(rows, "mean_ns", mean_of(total), "%9.2fus ",
		  microseconds(total->sum) / (double)total->stats.count);
	ROWS_CELL(rows, "mean_error_percent", error, "( +-%7.2f%% )", error);
	return rows__end_row(rows);
}

static void table__free(struct table *table)
{
	vec__free(&table->totals);
}

struct error *kvm_table__print(const struct kvm_timing *timing, struct rows *rows)
{
	GUARD(table__free) struct table table = { timing, .name_width = MIN_NAME_WIDTH };

	collect(&table);
	TRY(timing->options->has_duration ? print_slow(timing, rows) : NULL);
	print_heading(&table, rows);
	rows__begin_table(rows, "rows");
	vec__for_each(total, &table.totals)
		TRY(print_total(&table, total, rows));
	rows__end_table(rows);
	ROWS_CELL(rows, "samples", table.count, "\nTotal Samples:%" PRIu64, table.count);
	ROWS_CELL(rows, "total_ns", table.sum, ", Total events handled time:%.2fus.\n\n",
		  microseconds(table.sum));
	return NULL;
}
