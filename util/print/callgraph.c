// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/callgraph.h"

#include "base/text.h"
#include "output/terminal.h"

#define MARGIN 12
#define TRUNK_INDENT 3
#define BRANCH_INDENT 10

static int find_word(const char *word, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (starts_with(words[i], word))
			return i;
	return -1;
}

struct error *callgraph__parse(void *value, const char *text)
{
	static const char *const styles[] = { "graph", "fractal", "flat", "folded", "none", NULL };
	static const char *const orders[] = { "caller", "callee", NULL };
	static const char *const values[] = { "percent", "period", "count", NULL };
	static const char *const keys[] = { "function", "address", "srcline", NULL };
	struct callgraph_options *options = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec words = {};
	bool has_threshold = false;

	text__split_list(&arena, text, &words);
	vec__for_each(word, &words) {
		char *end;
		double number = strtod(*word, &end);
		int index;

		if ((index = find_word(*word, styles)) >= 0)
			options->style = index;
		else if ((index = find_word(*word, orders)) >= 0)
			options->order = ORDER_CALLER + index;
		else if ((index = find_word(*word, values)) >= 0)
			options->value = index;
		else if ((index = find_word(*word, keys)) >= 0)
			options->key = index;
		else if (starts_with("branch", *word))
			options->has_history = true;
		else if (!has_threshold && !*end && number >= 0 && number <= 100)
			options->threshold = number, options->has_threshold = has_threshold = true;
		else if (!(has_threshold && text__to_u64(*word, &options->limit)))
			return error__usage(
				"-g does not know '%s'. It takes graph, fractal, flat, folded or none; a "
				"threshold in percent and a limit; caller or callee; function, address or srcline; branch; percent, period or count.",
				*word);
	}
	return NULL;
}

void callgraph__prepare(struct callgraph *graph, const row_vec *rows)
{
	const struct callgraph_options *options = graph->options;
	struct calltree *tree = &graph->tree;

	if (options->style == CALLGRAPH_FRACTAL)
		tree->least_share = options->threshold / 100;
	else
		graph->least_period = (u64)((double)graph->total * (options->threshold / 100));
	if (!tree->table->hist->has_stacks)
		return;
	vec__for_each(row, &tree->table->rows)
		row->graph = 0;
	vec__for_each(row, rows)
		if (options->style != CALLGRAPH_NONE && (*row)->max_depth &&
		    row__period(*row) >= graph->least_period)
			(*row)->graph = calltree__add_root(tree, graph->least_period);
	if (tree->frames.len)
		calltree__build_rows(tree);
}

static void print_value(const struct callgraph *graph, struct weight weight, u64 whole)
{
	if (graph->options->value == VALUE_PERCENT)
		colour__percent(graph->out, percent_of(weight.period, whole), 0, graph->colour);
	else
		buf__printf(graph->out, "%" PRIu64,
			    graph->options->value == VALUE_COUNT ? weight.samples : weight.period);
}

static void print_frames(struct callgraph *graph, const struct call_node *node, u32 from,
			 const struct buf *indent)
{
	for (u32 i = from; i < node->length; i++) {
		buf__add(graph->out, indent->data, indent->len);
		buf__puts(graph->out, calltree__frame_name(&graph->tree, node, i));
		buf__putc(graph->out, '\n');
	}
}

/* Draws the line above a branch and the start of the branch, and extends @indent to its names. */
static void start_branch(const struct callgraph *graph, struct buf *indent, bool last,
			 struct weight weight, u64 whole)
{
	buf__add(graph->out, indent->data, indent->len);
	buf__printf(graph->out, "|%*s\n", BRANCH_INDENT, "");
	buf__putc(indent, last ? ' ' : '|');
	buf__add(graph->out, indent->data, indent->len);
	buf__puts(graph->out, "--");
	print_value(graph, weight, whole);
	buf__puts(graph->out, "--");
	buf__fill(indent, ' ', BRANCH_INDENT);
}

static void print_branches(struct callgraph *graph, const struct call_node *node, u64 whole,
			   struct buf *indent)
{
	bool fractal = graph->options->style == CALLGRAPH_FRACTAL;
	size_t count = min(node->child_count, graph->options->limit ?: SIZE_MAX),
	       length = indent->len;
	struct weight rest = { whole, node->total.samples - node->self.samples };

	for (size_t i = 0; i < count; i++) {
		const struct call_node *child = &node->children[i];

		rest.period -= child->total.period;
		rest.samples -= child->total.samples;
		start_branch(graph, indent, i + 1 == count && !(fractal && rest.period),
			     child->total, whole);
		buf__printf(graph->out, "%s\n", calltree__frame_name(&graph->tree, child, 0));
		print_frames(graph, child, 1, indent);
		print_branches(graph, child,
			       fractal ? child->total.period - child->self.period : whole, indent);
		indent->len = length;
	}
	if (fractal && count && rest.period) {
		buf__add(graph->out, indent->data, indent->len);
		buf__puts(graph->out, " --");
		print_value(graph, rest, whole);
		buf__puts(graph->out, "--[...]\n");
	}
}

static void print_graph(struct callgraph *graph, const struct call_node *root, u64 row_period)
{
	bool fractal = graph->options->style == CALLGRAPH_FRACTAL;
	AUTO_BUF struct buf indent = {};
	size_t start = graph->out->len;

	buf__fill(&indent, ' ', MARGIN);
	/* What every sample of the row has in common is drawn as a trunk, with no figure. */
	if (root->child_count == 1 && root->children->total.period == row_period) {
		u32 first = graph->rows_name_first_frame;

		root = root->children;
		if (first < root->length) {
			buf__printf(graph->out, "%*s|\n%*s---%s\n", MARGIN, "", MARGIN, "",
				    calltree__frame_name(&graph->tree, root, first));
			buf__fill(&indent, ' ', TRUNK_INDENT);
			print_frames(graph, root, first + 1, &indent);
		}
	}
	print_branches(graph, root, fractal ? row_period : graph->total, &indent);
	if (graph->out->len > start)
		buf__putc(graph->out, '\n');
}

struct chain {
	struct weight weight;
	const char *text;
};

typedef VEC(struct chain) chain_vec;

static void list_chains(struct callgraph *graph, const struct call_node *node, struct buf *text,
			chain_vec *chains)
{
	size_t length = text->len;

	for (u32 i = 0; i < node->length; i++) {
		const char *name = calltree__frame_name(&graph->tree, node, i);

		if (graph->options->style == CALLGRAPH_FLAT)
			buf__printf(text, "%*s%s\n", MARGIN + 4, "", name);
		else
			buf__field(text, text->len ? graph->separator : "", name, graph->separator);
	}
	if (node->self.samples && node->self.period >= graph->least_period)
		vec__push(chains,
			  { node->self, arena__copy(&graph->tree.arena, text->data, text->len) });
	for (size_t i = 0; i < node->child_count; i++)
		list_chains(graph, &node->children[i], text, chains);
	text->len = length;
}

static int compare_chains(const void *left, const void *right)
{
	const struct chain *a = left, *b = right;

	return compare(b->weight.period, a->weight.period) ?: strcmp(a->text, b->text);
}

static void print_chains(struct callgraph *graph, const struct call_node *root)
{
	bool flat = graph->options->style == CALLGRAPH_FLAT;
	AUTO_VEC chain_vec chains = {};
	AUTO_BUF struct buf text = {};

	list_chains(graph, root, &text, &chains);
	vec__sort(&chains, compare_chains);
	chains.len = min(chains.len, graph->options->limit ?: SIZE_MAX);
	vec__for_each(chain, &chains) {
		buf__fill(graph->out, ' ', flat ? MARGIN - 1 : 0);
		print_value(graph, chain->weight, graph->total);
		buf__printf(graph->out, "%c%s\n", flat ? '\n' : ' ', chain->text);
	}
}

void callgraph__print(struct callgraph *graph, const struct row *row)
{
	const struct callgraph_options *options = graph->options;

	if (!row->graph)
		return;

	struct call_node root = calltree__root(&graph->tree, row->graph);

	if (options->style == CALLGRAPH_FLAT || options->style == CALLGRAPH_FOLDED)
		print_chains(graph, &root);
	else
		print_graph(graph, &root, row__period(row));
}
