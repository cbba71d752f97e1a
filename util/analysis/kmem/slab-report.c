// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/slab-report.h"

#include "analysis/sort-keys.h"

#define RULE_WIDTH 105

static double fragmentation(u64 requested, u64 allocated)
{
	return allocated ? 100.0 - 100.0 * (double)requested / (double)allocated : 0;
}

static u64 sort_value(const void *row, int key)
{
	const struct slab_totals *totals = row;

	switch (key) {
	case KEY_BYTES:
		return totals->allocated;
	case KEY_HIT:
		return totals->hits;
	case KEY_PINGPONG:
		return totals->ping_pongs;
	case KEY_FRAG:
		return (u64)(max(fragmentation(totals->requested, totals->allocated), 0) * 1e12);
	case KEY_CALLSITE:
		return totals->call_site;
	default:
		return totals->address;
	}
}

static struct error *print_row(struct slab *slab, enum kmem_table table,
			       const struct slab_totals *totals)
{
	double wasted = fragmentation(totals->requested, totals->allocated);
	struct rows *rows = &slab->held.analysis->rows;
	AUTO_FREE char *name = table == KMEM_BY_CALLER ?
				       kmem__call_site(&slab->held, totals->site) :
				       xasprintf("%#" PRIx64, totals->address);

	rows__begin_row(rows, NULL);
	ROWS_CELL(rows, table == KMEM_BY_CALLER ? "call_site" : "ptr", name, " %-34s |", name);
	ROWS_CELL(rows, "bytes_allocated", totals->allocated, " %9" PRIu64 "/%-5" PRIu64 " |",
		  totals->allocated, totals->allocated / totals->hits);
	ROWS_CELL(rows, "bytes_requested", totals->requested, " %9" PRIu64 "/%-5" PRIu64 " |",
		  totals->requested, totals->requested / totals->hits);
	ROWS_CELL(rows, "hits", totals->hits, " %8" PRIu64 " |", totals->hits);
	ROWS_CELL(rows, "cross_cpu_frees", totals->ping_pongs, " %9" PRIu64 " |",
		  totals->ping_pongs);
	ROWS_CELL(rows, "fragmentation_percent", wasted, " %6.3f%%", wasted);
	return rows__end_row(rows);
}

static struct error *print_table(struct slab *slab, enum kmem_table table, const int_vec *keys)
{
	u64 left = slab->held.options->lines[table] ?: UINT64_MAX;
	struct rows *rows = &slab->held.analysis->rows;
	slab_totals_vec *all = &slab->tables[table];

	sort_keys__sort(keys, all->items, all->len, sizeof(*all->items), sort_value);
	rows__rule(rows, 0, RULE_WIDTH);
	rows__label(rows,
		    " %-34s | Total_alloc/Per | Total_req/Per   | Hit      | Ping-pong | Frag\n",
		    table == KMEM_BY_CALLER ? "Callsite" : "Alloc Ptr");
	rows__rule(rows, 0, RULE_WIDTH);
	rows__begin_table(rows, table == KMEM_BY_CALLER ? "callers" : "addresses");
	vec__for_each(totals, all) {
		if (!totals->hits)
			continue;
		if (!left--) {
			rows__label(rows, " %-34s | %-15s | %-15s | %-8s | %-9s | ...   \n", "...",
				    "...", "...", "...", "...");
			break;
		}
		TRY(print_row(slab, table, totals));
	}
	rows__end_table(rows);
	rows__rule(rows, 0, RULE_WIDTH);
	return NULL;
}

static void print_total(struct rows *rows, const char *key, const char *label, u64 value)
{
	ROWS_CELL(rows, key, value, "%s %" PRIu64 "\n", label, value);
}

static void print_summary(const struct slab *slab, struct rows *rows)
{
	double wasted = fragmentation(slab->requested, slab->allocated);

	rows__label(rows, "\nSUMMARY (SLAB allocator)\n========================\n");
	print_total(rows, "bytes_requested", "Total bytes requested:", slab->requested);
	print_total(rows, "bytes_allocated", "Total bytes allocated:", slab->allocated);
	print_total(rows, "bytes_freed", "Total bytes freed:    ", slab->freed);
	print_total(rows, "net_bytes", "Net total bytes allocated:", slab->allocated - slab->freed);
	print_total(rows, "bytes_wasted", "Total bytes wasted on internal fragmentation:",
		    slab->allocated - min(slab->requested, slab->allocated));
	ROWS_CELL(rows, "fragmentation_percent", wasted, "Internal fragmentation: %f%%\n", wasted);
	if (slab->has_unknown_nodes)
		ROWS_CELL(rows, "cross_node_allocations", (char *)NULL, "Cross CPU allocations: ?");
	else
		ROWS_CELL(rows, "cross_node_allocations", slab->remote_allocations,
			  "Cross CPU allocations: %" PRIu64, slab->remote_allocations);
	ROWS_CELL(rows, "allocations", slab->allocations, "/%" PRIu64 "\n", slab->allocations);
	ROWS_CELL(rows, "cross_cpu_frees", slab->cross_cpu_frees, "Cross CPU frees: %" PRIu64,
		  slab->cross_cpu_frees);
	ROWS_CELL(rows, "frees", slab->frees, "/%" PRIu64 "\n", slab->frees);
	print_total(rows, "bytes_freed_untraced",
		    "Net bytes that were freed without an event:", slab->freed_untraced);
	ROWS_VALUE(rows, "failures", slab->failures);
	if (slab->failures)
		rows__label(rows, "Failed allocations: %" PRIu64 "\n", slab->failures);
}

struct error *slab_report__print(struct slab *slab, const int_vec *keys)
{
	for (int table = 0; table < KMEM_TABLES; table++)
		TRY(slab->held.options->tables[table] ? print_table(slab, table, &keys[table]) :
							NULL);
	print_summary(slab, &slab->held.analysis->rows);
	return slab->held.options->live ? held_memory__print(&slab->held, "SLAB") : NULL;
}
