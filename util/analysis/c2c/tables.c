// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/tables.h"

#include "base/utf8.h"
#include "resolve/source.h"

#define SYMBOL_WIDTH 30
#define NODE_SHARES_WIDTH 21

#define COLUMN(title_, ...) ((struct grid_column){ title_, .width = __VA_ARGS__ })

struct count_column {
	enum access_count count;
	struct grid_column column;
};

#define COUNT(count_, title_, ...)                   \
	{                                            \
		count_,                              \
		{                                    \
			title_, .width = __VA_ARGS__ \
		}                                    \
	}

static const struct count_column hitm_counts[] = {
	COUNT(SUM_HITM, "Total", 7, .above = "Load Hitm", .span = 3),
	COUNT(LOAD_LOCAL_HITM, "LclHitm", 7),
	COUNT(LOAD_REMOTE_HITM, "RmtHitm", 7),
	{},
}, peer_counts[] = {
	COUNT(SUM_PEER, "Total", 7, .above = "Load Peer", .span = 3),
	COUNT(LOAD_LOCAL_PEER, "Local", 7),
	COUNT(LOAD_REMOTE_PEER, "Remote", 7),
	{},
};

static const struct count_column line_counts[] = {
	COUNT(SUM_PLACED, "records", 7, .above = "Total"),
	COUNT(SUM_PLACED_LOADS, "Loads", 7, .above = "Total"),
	COUNT(ACCESS_STORES, "Stores", 7, .above = "Total"),
	COUNT(STORE_L1_HIT, "L1Hit", 7, .above = "Stores", .span = 3),
	COUNT(STORE_L1_MISS, "L1Miss", 7),
	COUNT(STORE_NO_LEVEL, "N/A", 7),
	COUNT(LOAD_FILL_BUFFER, "FB", 7, .above = "Core Load Hit", .span = 3),
	COUNT(LOAD_L1, "L1", 7),
	COUNT(LOAD_L2, "L2", 7),
	COUNT(LOAD_LLC, "LclHit", 8, .above = "- LLC Load Hit --", .span = 2),
	COUNT(LOAD_LOCAL_HITM, "LclHitm", 7),
	COUNT(LOAD_REMOTE_HIT, "RmtHit", 8, .above = "- RMT Load Hit --", .span = 2),
	COUNT(LOAD_REMOTE_HITM, "RmtHitm", 7),
	COUNT(LOAD_LOCAL_DRAM, "Lcl", 8, .above = "--- Load Dram ----", .span = 2),
	COUNT(LOAD_REMOTE_DRAM, "Rmt", 8),
	{},
};

/* A row shows these as its share of the line's. */
static const struct count_column hitm_shares[] = {
	COUNT(LOAD_REMOTE_HITM, "RmtHitm", 7, .above = "HITM", .span = 2),
	COUNT(LOAD_LOCAL_HITM, "LclHitm", 7),
	{},
}, peer_shares[] = {
	COUNT(LOAD_REMOTE_PEER, "Rmt", 7, .above = "Peer Snoop", .span = 2),
	COUNT(LOAD_LOCAL_PEER, "Lcl", 7),
	{},
}, store_shares[] = {
	COUNT(STORE_L1_HIT, "L1 Hit", 7, .above = "Store Refs", .span = 3),
	COUNT(STORE_L1_MISS, "L1 Miss", 7),
	COUNT(STORE_NO_LEVEL, "N/A", 7),
	{},
};

static bool is_by_peer(const struct cache_lines *all)
{
	return all->options->display == DISPLAY_PEER;
}

static int compare_numbers(const void *a, const void *b)
{
	return compare(*(const int *)a, *(const int *)b);
}

/* Sorts them, and adds them as a list such as 0-3,8. */
static void add_ranges(struct buf *out, int_vec numbers)
{
	vec__sort(&numbers, compare_numbers);
	for (size_t first = 0, last; first < numbers.len; first = last + 1) {
		for (last = first;
		     last + 1 < numbers.len && numbers.items[last + 1] - 1 == numbers.items[last];)
			last++;
		buf__printf(out, "%s%d", first ? "," : "", numbers.items[first]);
		if (last > first)
			buf__printf(out, "-%d", numbers.items[last]);
	}
}

static void add_physical(struct grid *grid, const struct line_sums *sums)
{
	AUTO_BUF struct buf nodes = {};

	add_ranges(&nodes, sums->memory_nodes);
	grid__add(grid, COLUMN("Node", 4), "%s", nodes.len ? buf__string(&nodes) : "N/A");
	grid__add(grid, COLUMN("PA cnt", 6), "%" PRIu64, sums->physical_changes);
}

static void add_counts(struct grid *grid, const struct count_column *counts, const u64 *of)
{
	for (; counts->column.title; counts++)
		grid__add(grid, counts->column, "%" PRIu64, of[counts->count]);
}

static void add_line(struct grid *grid, const struct cache_lines *all,
		     const struct cache_line *line, size_t rank)
{
	static const char *const kinds[] = { [DISPLAY_TOTAL_HITM] = "Tot",
					     [DISPLAY_LOCAL_HITM] = "Lcl",
					     [DISPLAY_REMOTE_HITM] = "Rmt",
					     [DISPLAY_PEER] = "Peer" };
	enum access_count ranking = c2c_display__count(all->options->display);
	const char *unit = all->options->double_lines ? "Double-Cacheline" : "Cacheline";
	const u64 *of = line->sums.accesses->of;

	grid__add(grid, COLUMN("Index", 5), "%zu", rank);
	grid__add(grid, COLUMN("Address", 18, .above = unit, .span = 3), "0x%" PRIx64,
		  line->address);
	add_physical(grid, &line->sums);
	grid__add(grid,
		  COLUMN(is_by_peer(all) ? "Snoop" : "Hitm", 7,
			 .above = kinds[all->options->display]),
		  "%.2f%%", percent_of(of[ranking], all->total.of[ranking]));
	add_counts(grid, is_by_peer(all) ? peer_counts : hitm_counts, of);
	add_counts(grid, line_counts, of);
	grid__end_row(grid);
}

void c2c_tables__add_lines(struct grid *grid, const struct cache_lines *all)
{
	/* A table with no rows has its titles too. */
	add_line(grid, all, &(struct cache_line){ .sums.accesses = &(struct accesses){} }, 0);
	grid__drop_rows(grid);
	for (size_t rank = 0; rank < all->ranked.len; rank++)
		add_line(grid, all, &all->lines.items[all->ranked.items[rank]], rank);
}

static void add_shares(struct grid *grid, const struct count_column *counts,
		       const struct line_row *row, const struct cache_line *line)
{
	for (; counts->column.title; counts++)
		grid__add(grid, counts->column, "%.2f%%",
			  percent_of(row->sums.accesses->of[counts->count],
				     line->sums.accesses->of[counts->count]));
}

static void add_keys(struct grid *grid, const struct cache_lines *all, const struct line_row *row)
{
	const struct threads *threads = &all->session->machine.threads;
	const bool *keys = all->options->keys;

	if (keys[C2C_BY_PID])
		grid__add(grid, COLUMN("Pid", 7), "%d", row->key.pid);
	if (keys[C2C_BY_TID]) {
		struct task task = threads->tasks.items[row->key.task];

		grid__add(grid, COLUMN("Tid", 8, .is_text = true), "%7d:%s", task.tid,
			  threads__comm(threads, task.comm));
	}
	if (keys[C2C_BY_CODE])
		grid__add(grid, COLUMN("Code address", 18), "0x%" PRIx64, row->key.ip);
}

static void add_latencies(struct grid *grid, const struct cache_lines *all,
			  const struct line_row *row)
{
	const struct grid_column columns[LATENCY_KINDS] = {
		COLUMN(is_by_peer(all) ? "rmt peer" : "rmt hitm", 8, .above = "cycles", .span = 3),
		COLUMN(is_by_peer(all) ? "lcl peer" : "lcl hitm", 8),
		COLUMN("load", 8),
	};

	for (int kind = 0; kind < LATENCY_KINDS; kind++)
		grid__add(grid, columns[kind], "%.0f",
			  (double)row->latencies[kind].period /
				  (double)(row->latencies[kind].samples ?: 1));
}

static void add_symbol(struct grid *grid, const struct location *location, bool is_whole)
{
	AUTO_FREE char *text =
		location->name ?
			xasprintf("[%c] %s", location->dso->level, location->name) :
			xasprintf("[%c] 0x%016" PRIx64, location->dso->level, location->address);

	if (!is_whole && strlen(text) > SYMBOL_WIDTH)
		text[utf8__valid_length(text, SYMBOL_WIDTH)] = '\0';
	grid__add(grid, COLUMN("Symbol", 6, .is_text = true), "%s", text);
}

static void add_code(struct grid *grid, const struct cache_lines *all, const struct line_row *row)
{
	const struct c2c_options *options = all->options;
	struct locations *locations = &all->session->locations;
	AUTO_BUF struct buf dso = {}, source = {};

	if (options->keys[C2C_BY_CODE])
		add_symbol(grid, locations__resolve(locations, row->location),
			   options->full_symbols);
	buf__text(&dso, locations__dso(locations, row->location)->short_name);
	if (options->keys[C2C_BY_CODE] || options->keys[C2C_BY_DSO])
		grid__add(grid, COLUMN("Object", 6, .above = "Shared", .is_text = true), "%s",
			  buf__string(&dso));
	if (!options->keys[C2C_BY_CODE] || options->no_source)
		return;
	locations__describe_source(locations, row->location, &source);
	grid__add(grid, COLUMN("Source:Line", 11, .is_text = true), "%s", buf__string(&source));
}

static void add_variable(struct grid *grid, const struct cache_lines *all,
			 const struct line_row *row)
{
	AUTO_BUF struct buf text = {};

	if (row->variable.symbol)
		data_symbol__describe(&row->variable, &all->session->locations, &text);
	grid__add(grid, COLUMN("Variable", 8, .is_text = true), "%s",
		  text.len ? buf__string(&text) : "N/A");
}

static void add_share(struct buf *text, u64 part, u64 whole)
{
	if (whole)
		buf__printf(text, " %5.1f%%", percent_of(part, whole));
	else
		buf__puts(text, "    n/a");
}

static int node_of(const struct topology *topology, s32 cpu)
{
	return (int)hashmap__get(&topology->nodes, cpu) - 1;
}

static void describe_node(const struct cache_lines *all, const struct topology *topology,
			  const struct line_row *row, int node, struct buf *text)
{
	const u64 *of = row->sums.accesses->of;
	unsigned int detail = all->options->node_detail;
	struct cpu_accesses sum = {};
	AUTO_VEC int_vec cpus = {};

	vec__for_each(cpu, &row->cpus) {
		if (node_of(topology, cpu->cpu) != node)
			continue;
		vec__push(&cpus, cpu->cpu);
		sum.contended += cpu->contended;
		sum.stores += cpu->stores;
	}
	if (!cpus.len) {
		buf__fill(text, ' ', detail == 1 ? NODE_SHARES_WIDTH + !!text->len : 0);
		return;
	}
	buf__printf(text, "%s%2d%s", text->len ? " " : "", node, detail ? "{" : "");
	if (detail == 1) {
		buf__printf(text, "%2zu", cpus.len);
		add_share(text, sum.contended, of[c2c_display__count(all->options->display)]);
		add_share(text, sum.stores, of[ACCESS_STORES]);
	} else if (detail) {
		add_ranges(text, cpus);
	}
	buf__puts(text, detail ? "}" : "");
}

static void add_nodes(struct grid *grid, const struct cache_lines *all,
		      const struct topology *topology, const struct line_row *row)
{
	const char *const titles[] = { "Node",
				       is_by_peer(all) ? "Node{cpus %peers %stores}" :
							 "Node{cpus %hitms %stores}",
				       "Node{cpu list}" };
	AUTO_BUF struct buf text = {};
	int last = -1;

	vec__for_each(cpu, &row->cpus)
		last = max(last, min(node_of(topology, cpu->cpu), UINT16_MAX));
	for (int node = 0; node <= last; node++)
		describe_node(all, topology, row, node, &text);
	grid__add(grid, COLUMN(titles[all->options->node_detail], 4, .is_ragged = true), "%s",
		  text.len ? buf__string(&text) : "N/A");
}

static void add_row(struct grid *grid, const struct cache_lines *all,
		    const struct topology *topology, const struct line_row *row)
{
	const struct cache_line *line = &all->lines.items[row->key.line];

	grid__add(grid, COLUMN("Num", 5), "%s", "");
	add_shares(grid, is_by_peer(all) ? peer_shares : hitm_shares, row, line);
	add_shares(grid, store_shares, row, line);
	grid__add(grid, COLUMN("Offset", 18, .above = "Data address", .span = 3), "0x%x",
		  row->key.offset);
	add_physical(grid, &row->sums);
	if (all->options->shows_variables)
		add_variable(grid, all, row);
	add_keys(grid, all, row);
	add_latencies(grid, all, row);
	grid__add(grid, COLUMN("records", 7, .above = "Total"), "%" PRIu64,
		  row->sums.accesses->of[SUM_PLACED]);
	grid__add(grid, COLUMN("cnt", 8, .above = "cpu"), "%zu", row->cpus.len);
	add_code(grid, all, row);
	add_nodes(grid, all, topology, row);
	grid__end_row(grid);
}

void c2c_tables__add_rows(struct grid *grid, const struct cache_lines *all,
			  const struct topology *topology)
{
	vec__for_each(line, &all->ranked)
		vec__for_each(row, &all->lines.items[*line].rows)
			add_row(grid, all, topology, &all->rows.items[*row]);
}

void c2c_tables__print_line_heading(const struct cache_lines *all, size_t rank, struct buf *out)
{
	static const char rule[] =
		"  ----------------------------------------------------------------------\n";
	const struct cache_line *line = &all->lines.items[all->ranked.items[rank]];
	const struct count_column *const lists[] = { is_by_peer(all) ? peer_shares : hitm_shares,
						     store_shares };

	buf__printf(out, "%s  %5zu", rule, rank);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		for (const struct count_column *counts = lists[i]; counts->column.title; counts++)
			buf__printf(out, "  %7" PRIu64, line->sums.accesses->of[counts->count]);
	buf__printf(out, "  %#18" PRIx64 "\n%s", line->address, rule);
}
