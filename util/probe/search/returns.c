// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/search/returns.h"

#include "elf/go.h"
#include "probe/flow/callees.h"
#include "probe/flow/callers.h"

/* The ways to catch a return that a tail call makes, the best first. An event uses only one. */
enum method {
	AFTER_CALLS,  /* plain uprobes at the callers' return addresses */
	BY_URETPROBE, /* safe if all the code that runs under it is known */
	AT_JUMPS,     /* plain uprobes on the tail calls */
};

static void add_exit(const struct site *entry, u64 address, bool is_plain, site_vec *sites)
{
	struct site *site = vec__push(sites, *entry);

	site->address = address;
	site->is_exit = is_plain;
}

bool returns__add_after_calls(struct site_finder *finder, const struct site *entry,
			      bool allows_joins, site_vec *sites)
{
	AUTO_VEC caller_vec callers = {};

	if (!callers__find(&finder->graphs.code, entry->address, &callers) || !callers.len ||
	    callers.len > finder->options->max_probes)
		return false;
	vec__for_each(caller, &callers) {
		const struct flow_graph *graph =
			flow_graphs__get(&finder->graphs, caller->function);
		u32 next = graph ? flow_graph__node_at(graph, caller->next) : NO_NODE;

		if (caller->flow != FLOW_CALL || next == NO_NODE || graph->has_hidden_jumps ||
		    (flow_graph__is_join(graph, next) && !allows_joins) ||
		    !graph->nodes[next - 1].successors.len)
			return false;
		add_exit(entry, caller->next, true, sites);
		vec__last(sites)->host = caller->function;
		vec__last(sites)->is_in_caller = vec__last(sites)->is_after_end = true;
	}
	return true;
}

const char *returns__check_exits(struct site_finder *finder, const struct flow_graph *graph)
{
	if (!graph)
		return "it has no return instructions that kperf can find; --uretprobe takes the risk of the kernel's return probe";
	if (graph->code.damaged)
		return "its instructions do not all decode";
	if (graph->shares_code || callers__enter_midway(&finder->graphs.code, graph))
		return "it shares its return instructions with another function";
	flow_graph__for_each(node, graph)
		if (graph->nodes[node].is_reached && graph->nodes[node].exit == EXIT_UNCERTAIN)
			return "it has a way out that may or may not be taken, such as a branch into another function";
	return NULL;
}

static const char *add_exits(struct site_finder *finder, const struct flow_graph *graph,
			     const struct site *entry, enum method method, site_vec *sites)
{
	const char *reason = NULL;

	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (!graph->nodes[node].is_reached || !graph->nodes[node].exit)
			continue;
		add_exit(entry, in->address, method != BY_URETPROBE, sites);
		if (graph->nodes[node].exit == EXIT_RETURN)
			continue;

		unsigned int behaviour =
			!method								    ? 0 :
			target_code__local_behaviour(&finder->graphs.code, entry->function) ?:
				  callees__of_call(&finder->graphs, in, entry->address);

		vec__last(sites)->no_retval_reason =
			"is not there yet: the function ends in a tail call, under which the kernel's return probe may crash the program; --uretprobe takes that risk";
		if (method == BY_URETPROBE)
			vec__last(sites)->no_retval_reason = NULL;
		if (method == AFTER_CALLS ||
		    (method == BY_URETPROBE ? !callees__allow_uretprobe(finder->target, behaviour) :
					      callees__may_not_return(finder->target, behaviour)))
			reason =
				"it ends in a tail call, which may throw, jump away or exit instead of returning";
	}
	return reason;
}

static bool has_exit(const struct flow_graph *graph)
{
	flow_graph__for_each(node, graph)
		if (graph->nodes[node].is_reached && graph->nodes[node].exit)
			return true;
	return false;
}

/* Returns false if @method does not work. The last method rejects the site instead. */
static bool place_copy(struct site_finder *finder, const struct site *entry, enum method method,
		       site_vec *sites)
{
	const struct flow_graph *graph = site_finder__graph(finder, entry);
	size_t before = sites->len;
	const char *reason = returns__check_exits(finder, graph);

	if (graph && !reason && !has_exit(graph))
		return true;
	if (!reason && !(reason = add_exits(finder, graph, entry, method, sites)))
		return true;

	size_t placed = sites->len;

	if (method == BY_URETPROBE) {
		sites->len = before;
		vec__push(sites, *entry);
		return callees__allow_uretprobe(
			finder->target,
			graph ? callees__of_function(&finder->graphs, entry->address) :
			(entry->has_host ? 0 : library_function__find(entry->function)) ?:
				CALL_IS_OPAQUE);
	}
	if (returns__add_after_calls(finder, entry, false, sites)) {
		memmove(sites->items + before, sites->items + placed,
			(sites->len - placed) * sizeof(*sites->items));
		sites->len -= placed - before;
		return true;
	}
	sites->len = placed;
	vec__push(sites, *entry)->reject_reason = reason;
	vec__last(sites)->is_unplaced = true;
	return method == AT_JUMPS;
}

static bool place_point(struct site_finder *finder, const struct site *copies, size_t count,
			enum method method, site_vec *sites)
{
	for (const struct site *site = copies; site < copies + count; site++) {
		if (site->is_exit || site->is_unplaced) {
			vec__push(sites, *site);
			if (site->is_exit && method == BY_URETPROBE)
				return false;
		} else if (!place_copy(finder, site, method, sites)) {
			return false;
		}
	}
	return true;
}

/* Even with --uretprobe, the top of the stack must be a return address. */
struct site *returns__add_uretprobe(struct site_finder *finder, const struct site *copy,
				    site_vec *sites)
{
	struct site *site = vec__push(sites, *copy);
	const struct frame_rule *rule = target_code__frame(&finder->graphs.code, site->address);

	if (site->is_exit)
		site->reject_reason =
			"--uretprobe cannot catch the returns of its inlined copies; --no-inlines leaves them out";
	else if (go__built(finder->target->binary))
		site->reject_reason = "--uretprobe would crash a Go program";
	else if ((rule && rule->is_outermost) ||
		 site->address == finder->target->binary->header.e_entry ||
		 target_code__has_frame(&finder->graphs.code, site->address))
		site->reject_reason =
			"it is not called, so it has no return address for --uretprobe to replace";
	else
		return site;
	site->is_unplaced = true;
	return site;
}

void returns__place(struct site_finder *finder, const struct site *copies, size_t count,
		    site_vec *sites)
{
	size_t before = sites->len;
	enum method method = AFTER_CALLS;

	for (size_t i = 0; finder->options->uretprobe && i < count; i++)
		returns__add_uretprobe(finder, &copies[i], sites);
	if (finder->options->uretprobe)
		return;
	for (; !place_point(finder, copies, count, method, sites); method++)
		sites->len = before;
	if (sites->len == before) {
		vec__push(sites, *copies)->reject_reason =
			copies->reject_reason ?: "it never returns";
		vec__last(sites)->is_unplaced = true;
	}
}
