// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view.h"

#include "columns/memory-keys.h"
#include "io/log.h"
#include "series/series.h"

/* What the events of a recording sample. */
struct contents {
	bool has_stacks, has_branches, has_counts;
};

static bool has_branches(const struct event *event)
{
	return event__has(event, PERF_SAMPLE_BRANCH_STACK) && !event__has_lbr_stack(event) &&
	       !event__is_dummy(event);
}

static struct contents read_contents(const struct recording *recording)
{
	struct contents contents = { .has_stacks = event_list__has_stacks(&recording->events) };

	vec__for_each(event, &recording->events.all) {
		contents.has_counts |= (*event)->attr.inherit_stat;
		contents.has_branches |= has_branches(*event);
	}
	return contents;
}

static struct error *check_contents(const struct view *view, struct contents contents,
				    const struct session *session)
{
	const char *path = session->recording.path;

	if ((view->branches == CHOICE_YES || view->text.callgraph.has_history) &&
	    !contents.has_branches)
		return error__new("%s has no branch stacks. Record with -b or -j.", path);
	if ((session->filter.requires_parent || columns__find(&view->columns, "parent")) &&
	    !contents.has_stacks)
		return error__new("%s has no stacks to find a parent in. Record with -g.", path);
	if (view->shares_stacks && !contents.has_stacks)
		return error__new("%s has no event with stacks for the others to refer to", path);
	if (view->shows_threads && !contents.has_counts)
		return error__new("%s has no counts by thread. Record with -s.", path);
	return NULL;
}

/* Without stacks a row has no callees, so its two shares are the same. */
static struct error *check_children(const struct view *view, struct contents contents)
{
	if (!view->choice.children && contents.has_stacks &&
	    columns__find(&view->columns, "overhead_children"))
		return error__usage(
			"the key overhead_children needs callees to be counted, which they are not with --no-children, --hierarchy, branches or --mem-mode");
	return NULL;
}

/* Settles what the rows are, and so which keys they have by default. */
static enum hist_unit choose_unit(struct view *view, struct contents contents,
				  const struct recording *recording)
{
	struct column_choice *choice = &view->choice;
	bool has_history = view->text.callgraph.has_history;

	if (view->is_of_memory) {
		choice->keys = view->memory_keys ?: memory_keys__default(recording);
		choice->is_of_memory = true;
		return UNIT_LATENCY;
	}
	choice->has_branches =
		view->branches == CHOICE_YES ||
		(view->branches == CHOICE_DEFAULT && !has_history && contents.has_branches);
	if (choice->has_branches)
		choice->keys = "comm,dso_from,symbol_from,symbol_to,cycles";
	choice->children &= contents.has_stacks && !choice->has_branches && !has_history;
	return choice->has_branches ? UNIT_BRANCH : UNIT_SAMPLE;
}

struct error *view__open(struct view *view, struct session *session)
{
	struct callgraph_options *callgraph = &view->text.callgraph;
	struct contents contents = read_contents(&session->recording);
	bool wants_children = view->choice.children && view->children_given;
	enum hist_unit unit = choose_unit(view, contents, &session->recording);
	bool callee_first =
		callgraph->order ? callgraph->order == ORDER_CALLEE : !view->choice.children;

	view->choice.children &= !view->choice.hierarchy && !view->is_of_memory;
	if (view->is_of_memory)
		TRY(recording__require(&session->recording, PERF_SAMPLE_DATA_SRC,
				       "data source. Record with 'kperf mem record', or with -d."));
	TRY(columns__choose(&view->columns, session, &view->choice));
	TRY(check_contents(view, contents, session));
	TRY(check_children(view, contents));
	if (wants_children && contents.has_stacks && !view->choice.children)
		log__warn("--children has no effect with --hierarchy, branches or --mem-mode");
	if (!callgraph->has_threshold && view->text.percent_limit)
		callgraph->threshold = view->text.percent_limit;
	view->text.colour = colour__is_wanted(view->colour);
	view->hist = (struct hist){
		session,
		&view->columns,
		.has_stacks = callgraph->has_history ||
			      (contents.has_stacks && unit != UNIT_BRANCH &&
			       (view->choice.children || callgraph->style != CALLGRAPH_NONE)),
		.children = view->choice.children,
		.frame_key = callgraph->key,
		.has_history = callgraph->has_history,
		.shares_stacks = view->shares_stacks,
		.reads_thread_counts = view->shows_threads,
		.unit = unit,
		.operations = view->operations,
		.callee_first = callee_first,
		.max_stack = view->max_stack,
		.use = view->use,
	};
	hist__init(&view->hist);
	view->table =
		(struct table){ &view->hist, .callee_first = callee_first,
				.sort_member = view->sort_member, .relative = view->relative };
	event_groups__arrange(&view->table.groups, session, view->grouping);
	return NULL;
}

/* The view was chosen for what any of several recordings has. */
static struct error *check_recording(void *state)
{
	struct view *view = state;
	const struct recording *recording = &view->hist.session->recording;

	hist__forget_threads(&view->hist);
	if (view->hist.unit == UNIT_BRANCH && !read_contents(recording).has_branches)
		return error__new("%s has no branch stacks; --no-branch-stack counts samples",
				  recording->path);
	TRY(view->is_of_memory ?
		    recording__require(recording, PERF_SAMPLE_DATA_SRC, "data source") :
		    NULL);
	return columns__bind(&view->columns, recording, &view->choice);
}

struct error *view__read(struct view *view)
{
	struct session *session = view->hist.session;

	TRY(series__replay(session, hist__consumer(&view->hist),
			   (struct series_hook){ check_recording, view }));
	counts__flush(&view->hist.counts);
	table__build(&view->table, &view->hist.counts);
	vec__for_each(event, &session->recording.events.all)
		if (view->hist.unit == UNIT_BRANCH && (*event)->samples && !has_branches(*event))
			log__warn(
				"%s has no branch stacks, and is left out; --no-branch-stack shows it",
				(*event)->name);
	if (view->is_of_memory &&
	    failed(recording__require(&session->recording, PERF_SAMPLE_WEIGHT_TYPE, "weight")))
		log__warn("the samples have no latency, so each counts as 1. Record with -W.");
	if (!view->table.rows.len)
		log__warn("%s has no %s%s", session->recording.path,
			  view->hist.unit == UNIT_BRANCH ? "branches" : "samples",
			  session->filter.is_active ? " that match" : "");
	return NULL;
}

void view__free(struct view *view)
{
	table__free(&view->table);
	hist__free(&view->hist);
	columns__free(&view->columns);
	vec__free(&view->text.widths);
}
