// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/timed-returns.h"

#include "elf/go.h"
#include "probe/flow/callees.h"
#include "probe/search/returns.h"
#include "sys/kernel.h"

#define MAX_TAIL_CALLEES 16

/* One copy of a function, and the functions that its tail calls lead to. */
struct return_search {
	struct site_finder *finder;
	const struct site *copy;
	site_vec *sites;
	u64_vec entries; /* of the functions whose exits are probed */
	bool has_lost_call;
};

static struct site *add(struct return_search *search, u64 host, u64 address, enum call_step step)
{
	struct site *site = vec__push(search->sites, *search->copy);

	site->host = host;
	site->address = address;
	site->step = step;
	site->is_exit = true;
	return site;
}

/* In 32-bit code a function may pop its arguments, and then its frame is gone without a trace. */
static bool pops_arguments(const struct site_finder *finder)
{
	return finder->target->arch->word_size == 4;
}

/* These return by a system call, which a container's filter refuses at the cost of a crash. */
static bool seccomp_breaks_uretprobes(void)
{
	return kernel__is_at_least("6.11") && !kernel__is_at_least("6.14") &&
	       (!kernel__is_at_least("6.12.14") || kernel__is_at_least("6.13"));
}

static bool can_follow(struct return_search *search, u64 entry)
{
	struct site_finder *finder = search->finder;
	const struct flow_graph *graph = entry ? flow_graphs__get(&finder->graphs, entry) : NULL;

	return graph && search->entries.len < MAX_TAIL_CALLEES &&
	       !returns__check_exits(finder, graph) && !flow_graph__is_join(graph, graph->entry);
}

static bool takes_risk(const struct site_finder *finder)
{
	return finder->options->timing.follows_all_tail_calls && !pops_arguments(finder) &&
	       !go__built(finder->target->binary);
}

static void add_tail_call(struct return_search *search, u64 host, const struct instruction *jump)
{
	struct site_finder *finder = search->finder;
	unsigned int behaviour =
		target_code__local_behaviour(&finder->graphs.code, search->copy->function) ?:
			callees__of_call(&finder->graphs, jump, search->copy->host);
	bool is_safe =
		callees__allow_uretprobe(finder->target, behaviour) ||
		(jump->import && callees__allow_uretprobe_in_libc(finder->target, behaviour));
	bool may_use_uretprobe = is_safe && !pops_arguments(finder) && !seccomp_breaks_uretprobes();
	/* A uretprobe hides the function and its caller from a stack trace. */
	bool follows = (!may_use_uretprobe || finder->options->timing.keeps_stack) &&
		       !jump->import && can_follow(search, jump->target);

	if (follows) {
		add(search, host, jump->address, STEP_TAIL_CALL);
		if (!vec__contains(&search->entries, jump->target))
			vec__push(&search->entries, jump->target);
	} else if (may_use_uretprobe || takes_risk(finder)) {
		add(search, host, jump->address, STEP_RETURN)->is_exit = false;
	} else {
		add(search, host, jump->address, STEP_LOST_TAIL_CALL);
		search->has_lost_call = true;
	}
}

static void add_exits(struct return_search *search, u64 entry)
{
	const struct flow_graph *graph = flow_graphs__get(&search->finder->graphs, entry);

	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (graph->nodes[node].is_reached && graph->nodes[node].exit == EXIT_RETURN)
			add(search, entry, in->address, STEP_RETURN);
		else if (graph->nodes[node].is_reached && graph->nodes[node].exit)
			add_tail_call(search, entry, in);
	}
}

/* From the entry with index @first on. The list grows meanwhile. */
static void add_tail_callees(struct return_search *search, size_t first)
{
	for (size_t i = first; i < search->entries.len; i++) {
		add(search, search->entries.items[i], search->entries.items[i], STEP_TAIL_ENTRY);
		add_exits(search, search->entries.items[i]);
	}
}

/*
 * A uretprobe is only cheaper here, so it takes no risk. A library may be loaded into a program
 * that switches stacks in a signal handler, and Linux 6.6 to 6.10 do not mind a shadow stack.
 */
static bool may_prefer_uretprobe(struct site_finder *finder)
{
	return !finder->options->timing.keeps_stack && !pops_arguments(finder) &&
	       (kernel__is_at_least("6.11") || !kernel__is_at_least("6.6")) &&
	       probe_target__count_named(finder->target, "main") &&
	       !callees__handles_signals(finder->target);
}

static bool is_safe_for_uretprobe(struct site_finder *finder, const struct site *copy,
				  const struct flow_graph *graph)
{
	if (seccomp_breaks_uretprobes())
		return false;
	if (!graph)
		return callees__allow_uretprobe(
			finder->target,
			(copy->has_host ? 0 : library_function__find(copy->function)) ?:
				CALL_IS_OPAQUE);
	return !flow_graph__is_join(graph, graph->entry) &&
	       !target_code__has_frame(&finder->graphs.code, copy->address) &&
	       callees__allow_uretprobe(finder->target,
					callees__of_function(&finder->graphs, copy->address));
}

/*
 * Replaces the sites from index @first on, if all the callers can be found. Other paths may lead to
 * a return address too, unless an abandoned call could then seem to return.
 */
static bool move_to_callers(struct return_search *search, size_t first)
{
	struct site_finder *finder = search->finder;
	bool always_returns =
		search->has_lost_call &&
		!callees__may_not_return(
			finder->target,
			callees__of_function(&finder->graphs, search->copy->address) & ~CALL_EXITS);
	AUTO_VEC site_vec after = {};

	if (pops_arguments(finder) ||
	    !returns__add_after_calls(finder, search->copy, always_returns, &after))
		return false;
	search->sites->len = first;
	vec__for_each(site, &after)
		vec__push(search->sites, *site)->step = STEP_RETURN;
	return true;
}

/* A uprobe on a return instruction is single-stepped, which costs several times a uretprobe. */
static void place_out_of_line(struct return_search *search)
{
	struct site_finder *finder = search->finder;
	const struct site *copy = search->copy;
	const struct flow_graph *graph = site_finder__graph(finder, copy);
	const char *reason = returns__check_exits(finder, graph);
	size_t first = search->sites->len;

	if ((reason || may_prefer_uretprobe(finder)) &&
	    is_safe_for_uretprobe(finder, copy, graph)) {
		add(search, copy->host, copy->address, STEP_RETURN)->is_exit = false;
		return;
	}
	if (!reason) {
		vec__push(&search->entries, copy->address);
		add_exits(search, copy->address);
		add_tail_callees(search, 1);
	}
	if ((reason || search->has_lost_call) && !move_to_callers(search, first) && reason) {
		vec__push(search->sites, *copy)->reject_reason = reason;
		vec__last(search->sites)->is_unplaced = true;
	}
}

/* An inlined copy may end in a tail call of its host. */
static void place_inlined_exit(struct return_search *search)
{
	const struct site *site = search->copy;
	const struct flow_graph *graph = site_finder__graph(search->finder, site);
	u32 node = flow_graph__node_at(graph, site->address);

	if (site->is_after_end || graph->nodes[node].exit <= EXIT_RETURN) {
		vec__push(search->sites, *site)->step = STEP_RETURN;
		return;
	}
	add_tail_call(search, site->host, flow_graph__instruction(graph, node));
	add_tail_callees(search, 0);
}

/* Two exits of one copy may lead to the same function. */
static void drop_repeats(site_vec *sites, size_t first)
{
	size_t kept = first;

	for (const struct site *site = sites->items + first; site < sites->items + sites->len;
	     site++) {
		const struct site *other = sites->items + first;

		while (other < sites->items + kept &&
		       (other->address != site->address || other->step != site->step ||
			other->instance != site->instance || site->is_unplaced))
			other++;
		if (other == sites->items + kept)
			sites->items[kept++] = *site;
	}
	sites->len = kept;
}

void timed_returns__place(struct site_finder *finder, const struct site *copies, size_t count,
			  site_vec *sites)
{
	size_t first = sites->len;

	for (const struct site *copy = copies; copy < copies + count; copy++) {
		struct return_search search = { finder, copy, .sites = sites };

		if (copy->is_unplaced)
			vec__push(sites, *copy);
		else if (copy->is_exit)
			place_inlined_exit(&search);
		else if (finder->options->uretprobe)
			returns__add_uretprobe(finder, copy, sites)->step = STEP_RETURN;
		else
			place_out_of_line(&search);
		vec__free(&search.entries);
	}
	drop_repeats(sites, first);
}
