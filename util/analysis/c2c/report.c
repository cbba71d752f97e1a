// SPDX-License-Identifier: GPL-2.0-or-later
#include "analysis/c2c/report.h"

#include "analysis/c2c/graphs.h"
#include "analysis/c2c/summary.h"
#include "analysis/c2c/tables.h"
#include "base/text.h"
#include "io/log.h"
#include "output/pager.h"
#include "output/stdout.h"
#include "replay/replay.h"

struct error *c2c__parse_coalesce(void *value, const char *text)
{
	static const char *const names[C2C_KEY_COUNT] = { "pid", "tid", "iaddr", "dso" };
	struct c2c_options *options = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec words = {};

	text__split_list(&arena, text, &words);
	memset(options->keys, 0, sizeof(options->keys));
	options->coalesce = text;
	vec__for_each(word, &words) {
		int key = 0;

		while (key < C2C_KEY_COUNT && !streq(*word, names[key]))
			key++;
		if (key == C2C_KEY_COUNT)
			return error__usage("--coalesce takes pid, tid, iaddr and dso, not '%s'",
					    *word);
		options->keys[key] = true;
	}
	return words.len ? NULL : error__usage("--coalesce names no key");
}

static struct error *print_lines(const struct cache_lines *all, struct buf *out)
{
	AUTO_GRID struct grid grid = {};

	buf__putc(out, '\n');
	c2c_summary__title(out, "           Shared Data Cache Line Table");
	c2c_tables__add_lines(&grid, all);
	grid__print_titles(&grid, out);
	for (size_t rank = 0; rank < all->ranked.len; rank++)
		grid__print_row(&grid, rank, out);
	return buf__flush(out);
}

static struct error *print_rows(const struct cache_lines *all, struct c2c_graphs *graphs,
				struct buf *out)
{
	AUTO_TOPOLOGY struct topology topology = {};
	AUTO_GRID struct grid grid = {};
	size_t printed = 0;

	topology__read(&topology, &all->session->recording);
	buf__putc(out, '\n');
	c2c_summary__title(out, "      Shared Cache Line Distribution Pareto");
	c2c_tables__add_rows(&grid, all, &topology);
	c2c_graphs__build(graphs, all);
	if (grid.cells.len)
		grid__print_titles(&grid, out);
	else
		buf__puts(out, "#\n");
	for (size_t rank = 0; rank < all->ranked.len; rank++) {
		c2c_tables__print_line_heading(all, rank, out);
		vec__for_each(row, &all->lines.items[all->ranked.items[rank]].rows) {
			grid__print_row(&grid, printed++, out);
			c2c_graphs__print(graphs, all, *row, out);
		}
		buf__putc(out, '\n');
		TRY(buf__flush_if_full(out));
	}
	return buf__flush(out);
}

/* An empty table must not pass for a program without contention. */
static void explain(const struct cache_lines *all)
{
	const struct recording *recording = &all->session->recording;
	bool is_filtered = all->session->filter.is_active;

	if (!all->total.of[ACCESS_LOADS])
		log__warn("%s has no samples of loads%s, so it cannot show contention.%s",
			  recording->path, is_filtered ? " that match" : "",
			  is_filtered ? "" : " Record with 'kperf c2c record'.");
	else if (failed(recording__require(recording, PERF_SAMPLE_CPU, "CPU")))
		log__warn(
			"the samples have no CPU, so no CPUs or nodes are counted. Record with --sample-cpu.");
}

struct error *c2c__report(struct session *session, struct c2c_options options, bool pages)
{
	GUARD(cache_lines__free) struct cache_lines all = { session, .options = &options };
	GUARD(c2c_graphs__free) struct c2c_graphs graphs = {};
	AUTO_PAGER struct pager pager = {};
	AUTO_BUF struct buf out = {};

	TRY(recording__require(&session->recording, PERF_SAMPLE_DATA_SRC,
			       "data source. Record with 'kperf c2c record'."));
	if (!options.display)
		options.display = streq(recording__arch(&session->recording), "aarch64") ?
					  DISPLAY_PEER :
					  DISPLAY_TOTAL_HITM;
	c2c_graphs__open(&graphs, &all);
	TRY(replay__run(session, cache_lines__consumer(&all)));
	cache_lines__rank(&all);
	explain(&all);
	pager__start(&pager, pages);
	c2c_summary__print(&all, &out);
	if (options.stats)
		return buf__flush(&out);
	TRY(print_lines(&all, &out));
	return print_rows(&all, &graphs, &out);
}
