// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/summary.h"

#define RULE "=================================================\n"
#define LABEL "  %-34s: "

struct total_line {
	const char *label;
	enum access_count count;
	bool is_share_of_misses;
};

static const struct total_line of_all[] = {
	{ "Total records", .count = ACCESS_RECORDS },
	{ "Locked Load/Store Operations", .count = ACCESS_LOCKED },
	{ "Load Operations", .count = ACCESS_LOADS },
	{ "Loads - uncacheable", .count = LOAD_UNCACHED },
	{ "Loads - IO", .count = LOAD_IO },
	{ "Loads - Miss", .count = LOAD_MISS },
	{ "Loads - no mapping", .count = LOAD_NO_ADDRESS },
	{ "Load Fill Buffer Hit", .count = LOAD_FILL_BUFFER },
	{ "Load L1D hit", .count = LOAD_L1 },
	{ "Load L2D hit", .count = LOAD_L2 },
	{ "Load LLC hit", .count = SUM_LLC_WITH_HITM },
	{ "Load Local HITM", .count = LOAD_LOCAL_HITM },
	{ "Load Remote HITM", .count = LOAD_REMOTE_HITM },
	{ "Load Remote HIT", .count = LOAD_REMOTE_HIT },
	{ "Load Local DRAM", .count = LOAD_LOCAL_DRAM },
	{ "Load Remote DRAM", .count = LOAD_REMOTE_DRAM },
	{ "Load MESI State Exclusive", .count = LOAD_EXCLUSIVE },
	{ "Load MESI State Shared", .count = LOAD_SHARED },
	{ "Load LLC Misses", .count = SUM_LLC_MISSES },
	{ "Load access blocked by data", .count = ACCESS_BLOCKED_BY_DATA },
	{ "Load access blocked by address", .count = ACCESS_BLOCKED_BY_ADDRESS },
	{ "Load HIT Local Peer", .count = LOAD_LOCAL_PEER },
	{ "Load HIT Remote Peer", .count = LOAD_REMOTE_PEER },
	{ "LLC Misses to Local DRAM", LOAD_LOCAL_DRAM, true },
	{ "LLC Misses to Remote DRAM", LOAD_REMOTE_DRAM, true },
	{ "LLC Misses to Remote cache (HIT)", LOAD_REMOTE_HIT, true },
	{ "LLC Misses to Remote cache (HITM)", LOAD_REMOTE_HITM, true },
	{ "Store Operations", .count = ACCESS_STORES },
	{ "Store - uncacheable", .count = STORE_UNCACHED },
	{ "Store - no mapping", .count = STORE_NO_ADDRESS },
	{ "Store L1D Hit", .count = STORE_L1_HIT },
	{ "Store L1D Miss", .count = STORE_L1_MISS },
	{ "Store No available memory level", .count = STORE_NO_LEVEL },
	{ "No Page Map Rejects", .count = ACCESS_UNMAPPED },
	{ "Unable to parse data source", .count = ACCESS_UNPARSED },
	{},
};

static const struct total_line of_shared[] = {
	{ "Load HITs on shared lines", .count = ACCESS_LOADS },
	{ "Fill Buffer Hits on shared lines", .count = LOAD_FILL_BUFFER },
	{ "L1D hits on shared lines", .count = LOAD_L1 },
	{ "L2D hits on shared lines", .count = LOAD_L2 },
	{ "LLC hits on shared lines", .count = SUM_LLC_WITH_HITM },
	{ "Load hits on peer cache or nodes", .count = SUM_PEER },
	{ "Locked Access on shared lines", .count = ACCESS_LOCKED },
	{ "Blocked Access on shared lines", .count = SUM_BLOCKED },
	{ "Store HITs on shared lines", .count = ACCESS_STORES },
	{ "Store L1D hits on shared lines", .count = STORE_L1_HIT },
	{ "Store No available memory level", .count = STORE_NO_LEVEL },
	{ "Total Merged records", .count = SUM_HITM_AND_STORES },
	{},
};

void c2c_summary__title(struct buf *out, const char *title)
{
	buf__printf(out, RULE "%-49s\n" RULE, title);
}

static void print_totals(const struct total_line *line, const struct accesses *accesses,
			 struct buf *out)
{
	for (; line->label; line++) {
		u64 count = accesses->of[line->count];

		if (line->is_share_of_misses)
			buf__printf(out, LABEL "%10.1f%%\n", line->label,
				    percent_of(count, accesses->of[SUM_LLC_MISSES]));
		else
			buf__printf(out, LABEL "%10" PRIu64 "\n", line->label, count);
	}
	buf__putc(out, '\n');
}

static void print_choices(const struct cache_lines *all, struct buf *out)
{
	static const char *const displays[] = { [DISPLAY_TOTAL_HITM] = "Total HITMs",
						[DISPLAY_LOCAL_HITM] = "Local HITMs",
						[DISPLAY_REMOTE_HITM] = "Remote HITMs",
						[DISPLAY_PEER] = "Peer Snoop" };

	vec__for_each(event, &all->session->recording.events.all) {
		buf__printf(out, LABEL, (*event)->index ? "" : "Events");
		buf__text(out, (*event)->name);
		buf__putc(out, '\n');
	}
	buf__printf(out, LABEL "%s\n", "Cachelines sort on", displays[all->options->display]);
	buf__printf(out, LABEL "offset,%s\n", "Cacheline data grouping", all->options->coalesce);
}

void c2c_summary__print(const struct cache_lines *all, struct buf *out)
{
	c2c_summary__title(out, "            Trace Event Information");
	print_totals(of_all, &all->total, out);
	c2c_summary__title(out, "    Global Shared Cache Line Event Information");
	buf__printf(out, LABEL "%10zu\n", "Total Shared Cache Lines", all->shared_count);
	print_totals(of_shared, &all->shared, out);
	c2c_summary__title(out, "                 c2c details");
	print_choices(all, out);
}
