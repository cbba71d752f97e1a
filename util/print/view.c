// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/view.h"

struct error *view__open(struct view *view, struct session *session)
{
	struct callgraph_options *callgraph = &view->table.callgraph;
	bool has_stacks = false;

	vec__for_each(event, &session->recording.events.all)
		has_stacks |= event__has_stack(*event);
	view->choice.children &= has_stacks;
	TRY(columns__choose(&view->columns, session, &view->choice));
	if (!callgraph->has_threshold && view->table.percent_limit)
		callgraph->threshold = view->table.percent_limit;
	view->table.colour = colour__is_wanted(view->colour);
	view->hist = (struct hist){
		.columns = &view->columns,
		.cells.session = session,
		.stacks =
			has_stacks && (view->choice.children || callgraph->style != CALLGRAPH_NONE),
		.children = view->choice.children,
		.callee_first = callgraph->order ? callgraph->order == ORDER_CALLEE :
						   !view->choice.children,
		.by_address = callgraph->by_address,
		.relative = view->relative,
		.grouping = view->grouping,
		.max_stack = view->max_stack,
	};
	hist__init(&view->hist);
	return NULL;
}

void view__free(struct view *view)
{
	hist__free(&view->hist);
	columns__free(&view->columns);
}
