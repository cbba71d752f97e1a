// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view.h"

#include "io/log.h"
#include "replay/replay.h"

struct error *view__open(struct view *view, struct session *session)
{
	struct callgraph_options *callgraph = &view->text.callgraph;
	bool has_stacks = false;

	vec__for_each(event, &session->recording.events.all)
		has_stacks |= event__has_stack(*event);
	view->choice.children &= has_stacks;
	TRY(columns__choose(&view->columns, session, &view->choice));
	if (!callgraph->has_threshold && view->text.percent_limit)
		callgraph->threshold = view->text.percent_limit;
	view->text.colour = colour__is_wanted(view->colour);
	view->hist = (struct hist){
		session,
		&view->columns,
		.has_stacks =
			has_stacks && (view->choice.children || callgraph->style != CALLGRAPH_NONE),
		.children = view->choice.children,
		.by_address = callgraph->by_address,
		.max_stack = view->max_stack,
	};
	hist__init(&view->hist);
	view->table = (struct table){
		&view->hist,
		.callee_first = callgraph->order ? callgraph->order == ORDER_CALLEE :
						   !view->choice.children,
		.relative = view->relative,
	};
	event_groups__arrange(&view->table.groups, &session->recording.events, view->grouping);
	return NULL;
}

struct error *view__read(struct view *view)
{
	struct session *session = view->hist.session;

	TRY(replay__run(session, hist__consumer(&view->hist)));
	counts__flush(&view->hist.counts);
	table__build(&view->table, &view->hist.counts);
	if (!view->table.rows.len)
		log__warn("%s has no samples%s", session->recording.path,
			  session->filter.is_active ? " that match" : "");
	return NULL;
}

void view__free(struct view *view)
{
	table__free(&view->table);
	hist__free(&view->hist);
	columns__free(&view->columns);
}
