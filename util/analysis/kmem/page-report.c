// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/kmem/page-report.h"

#include "analysis/sort-keys.h"
#include "base/text.h"

#define RULE_WIDTH 105
#define USUAL_ORDERS 11

static const char *const type_names[MIGRATE_TYPES] = { "UNMOVABL", "RECLAIM", "MOVABLE", "RESERVED",
						       "CMA/ISLT" };

/* The short forms that perf's tables show. Any other flag loses only its prefix. */
static const char *const short_flags[][2] = {
	{ "KERNEL", "K" },
	{ "KERNEL_ACCOUNT", "KAC" },
	{ "ATOMIC", "A" },
	{ "NOWAIT", "NW" },
	{ "NOFS", "NF" },
	{ "NOIO", "NI" },
	{ "USER", "U" },
	{ "HIGHUSER", "HU" },
	{ "HIGHUSER_MOVABLE", "HUM" },
	{ "TRANSHUGE", "THP" },
	{ "HIGHMEM", "HM" },
	{ "NOWARN", "NWR" },
	{ "NORETRY", "NR" },
	{ "COMP", "C" },
	{ "ZERO", "Z" },
	{ "HARDWALL", "HW" },
	{ "MOVABLE", "M" },
	{ "RECLAIMABLE", "RC" },
	{ "ACCOUNT", "AC" },
};

struct page_report {
	struct pages *pages;
	struct rows *rows;
	string_vec short_names; /* by the id of the flags */
	int width;		/* of the longest */
	struct arena arena;
};

static const char *shorten(struct arena *arena, const char *flags)
{
	AUTO_BUF struct buf text = {};

	for (char *rest = arena__strdup(arena, flags), *next; (next = strsep(&rest, "|"));) {
		const char *flag = next;

		if (!skip_prefix(flag, "GFP_", &flag))
			skip_prefix(flag, "__GFP_", &flag);
		for (size_t i = 0; i < ARRAY_SIZE(short_flags); i++)
			flag = streq(flag, short_flags[i][0]) ? short_flags[i][1] : flag;
		buf__printf(&text, "%s%s", text.len ? "|" : "", flag);
	}
	return arena__strdup(arena, buf__string(&text));
}

static u32 flags_id(const struct pages *pages, u64 gfp)
{
	u32 id = 0;

	intern__find(&pages->gfp_ids, &gfp, sizeof(gfp), &id);
	return id;
}

static u64 ascending_flags(const void *row, int key UNUSED)
{
	return ~*(const u64 *)row;
}

static void print_legend(struct page_report *report)
{
	const struct pages *pages = report->pages;
	AUTO_VEC u64_vec flags = {};

	vec__for_each(name, &pages->gfp_names) {
		const char *text =
			*vec__push(&report->short_names, shorten(&report->arena, name->text));

		report->width = max(report->width, (int)strlen(text));
		vec__push(&flags, name->gfp);
	}
	sort_keys__sort(ONE_SORT_KEY, flags.items, flags.len, sizeof(u64), ascending_flags);
	rows__label(report->rows, "#\n# GFP flags\n# ---------\n");
	vec__for_each(gfp, &flags)
		rows__label(report->rows, "# %08" PRIx64 ": %*s: %s\n", *gfp, report->width,
			    report->short_names.items[flags_id(pages, *gfp)],
			    pages->gfp_names.items[flags_id(pages, *gfp)].text);
}

static u64 sort_value(const void *row, int key)
{
	const struct page_totals *totals = row;
	const u64 values[] = {
		[KEY_CALLSITE] = totals->call_site, [KEY_BYTES] = totals->bytes,
		[KEY_HIT] = totals->hits,	    [KEY_PAGE] = totals->key.pfn,
		[KEY_ORDER] = totals->key.order,    [KEY_MIGTYPE] = totals->key.migrate_type,
		[KEY_GFP] = totals->key.gfp,
	};

	return values[key];
}

static struct error *print_row(const struct page_report *report, enum kmem_table table,
			       const struct page_totals *totals)
{
	AUTO_FREE char *caller = kmem__call_site(&report->pages->held, totals->key.caller);
	const char *type = type_names[totals->key.migrate_type];
	u32 flags = flags_id(report->pages, totals->key.gfp);
	struct rows *rows = report->rows;

	rows__begin_row(rows, NULL);
	if (table == KMEM_BY_ADDRESS)
		ROWS_CELL(rows, "pfn", totals->key.pfn, " %16" PRIu64 " |", totals->key.pfn);
	ROWS_CELL(rows, "bytes", totals->bytes, " %16" PRIu64 " |", totals->bytes / 1024);
	ROWS_CELL(rows, "hits", totals->hits, " %9" PRIu64 " |", totals->hits);
	ROWS_CELL(rows, "order", totals->key.order, " %5u |", totals->key.order);
	ROWS_CELL(rows, "migrate_type", type, " %8s |", type);
	ROWS_CELL(rows, "gfp_flags", report->pages->gfp_names.items[flags].text, " %-*s |",
		  report->width, report->short_names.items[flags]);
	ROWS_CELL(rows, "call_site", caller, " %s", caller);
	return rows__end_row(rows);
}

static struct error *print_table(const struct page_report *report, enum kmem_table table,
				 const int_vec *keys)
{
	const struct kmem_options *options = report->pages->held.options;
	page_totals_vec *all = &report->pages->tables[table];
	size_t shown = min(all->len, options->lines[table] ?: all->len);
	struct rows *rows = report->rows;

	sort_keys__sort(keys, all->items, all->len, sizeof(*all->items), sort_value);
	rows__label(rows, "\n");
	rows__rule(rows, 0, RULE_WIDTH);
	rows__label(rows, "%s %5s alloc (KB) | Hits      | Order | Mig.type | %-*s | Callsite\n",
		    table == KMEM_BY_ADDRESS ? " PFN              |" : "",
		    options->live ? "Live" : "Total", report->width, "GFP flags");
	rows__rule(rows, 0, RULE_WIDTH);
	rows__begin_table(rows, table == KMEM_BY_CALLER ? "callers" : "addresses");
	for (size_t i = 0; i < shown; i++)
		TRY(print_row(report, table, &all->items[i]));
	rows__end_table(rows);
	if (shown < all->len)
		rows__label(rows, "%s %-16s | ...       | ...   | ...      | %-*s | ...\n",
			    table == KMEM_BY_ADDRESS ? " ...              |" : "", "...",
			    report->width, "...");
	rows__rule(rows, 0, RULE_WIDTH);
	return NULL;
}

static struct error *print_count(struct rows *rows, const char *key, const char *label,
				 u64 requests, u64 bytes)
{
	rows__begin_row(rows, key);
	ROWS_CELL(rows, "requests", requests, "%-30s: %16" PRIu64, label, requests);
	ROWS_CELL(rows, "bytes", bytes, "   [ %16" PRIu64 " KB ]", bytes / 1024);
	return rows__end_row(rows);
}

static struct error *print_orders(const struct pages *pages, struct rows *rows)
{
	static const char *const keys[MIGRATE_TYPES] = { "unmovable", "reclaimable", "movable",
							 "reserved", "cma_or_isolated" };
	u32 orders = USUAL_ORDERS;

	for (u32 order = 0; order < PAGE_ORDERS; order++)
		for (int type = 0; type < MIGRATE_TYPES; type++)
			orders = max(orders, pages->by_order[order][type] ? order + 1 : 0);
	rows__label(
		rows,
		"\nOrder     Unmovable   Reclaimable       Movable      Reserved  CMA/Isolated\n"
		"-----  ------------  ------------  ------------  ------------  ------------\n");
	rows__begin_table(rows, "orders");
	for (u32 order = 0; order < orders; order++) {
		rows__begin_row(rows, NULL);
		ROWS_CELL(rows, "order", order, "%5u", order);
		for (int type = 0; type < MIGRATE_TYPES; type++) {
			u64 count = pages->by_order[order][type];

			if (count)
				ROWS_CELL(rows, keys[type], count, "  %12" PRIu64, count);
			else
				ROWS_CELL(rows, keys[type], count, "  %12s", ".");
		}
		TRY(rows__end_row(rows));
	}
	rows__end_table(rows);
	return NULL;
}

static struct error *print_summary(const struct pages *pages, struct rows *rows)
{
	struct page_count allocated = pages->allocated, freed = pages->freed,
			  paired = pages->paired;

	rows__label(rows, "\nSUMMARY (page allocator)\n========================\n");
	TRY(print_count(rows, "allocated", "Total allocation requests", allocated.requests,
			allocated.bytes));
	TRY(print_count(rows, "freed", "Total free requests", freed.requests, freed.bytes));
	rows__label(rows, "\n");
	TRY(print_count(rows, "allocated_and_freed", "Total alloc+freed requests", paired.requests,
			paired.bytes));
	TRY(print_count(rows, "only_allocated", "Total alloc-only requests", pages->unfreed,
			allocated.bytes - paired.bytes));
	TRY(print_count(rows, "only_freed", "Total free-only requests",
			freed.requests - paired.requests, freed.bytes - paired.bytes));
	rows__label(rows, "\n");
	TRY(print_count(rows, "failed", "Total allocation failures", pages->failed.requests,
			pages->failed.bytes));
	return print_orders(pages, rows);
}

static void page_report__free(struct page_report *report)
{
	vec__free(&report->short_names);
	arena__free(&report->arena);
}

struct error *page_report__print(struct pages *pages, const int_vec *keys)
{
	const struct kmem_options *options = pages->held.options;
	GUARD(page_report__free)
	struct page_report report = { pages, &pages->held.analysis->rows, .width = 9 };

	if (options->tables[KMEM_BY_CALLER] || options->tables[KMEM_BY_ADDRESS])
		print_legend(&report);
	for (int table = 0; table < KMEM_TABLES; table++)
		TRY(options->tables[table] ? print_table(&report, table, &keys[table]) : NULL);
	TRY(print_summary(pages, report.rows));
	return options->live ? held_memory__print(&pages->held, "page") : NULL;
}
