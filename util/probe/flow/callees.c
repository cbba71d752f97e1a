// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/flow/callees.h"

#include "elf/go.h"

#define MAX_FUNCTIONS 128 /* that are scanned for one answer */

struct call_search {
	struct flow_graphs *graphs;
	u64 probed;
	u64_vec found; /* the entries of the functions that can be reached */
	unsigned int behaviour;
};

static void add_call(struct call_search *search, const struct instruction *call)
{
	unsigned int known = target_code__call_behaviour(&search->graphs->code, call);

	if (known)
		search->behaviour |= known;
	else if (call->target == search->probed)
		search->behaviour |= CALL_RECURSES;
	else if (!call->target || search->found.len == MAX_FUNCTIONS)
		search->behaviour |= CALL_IS_OPAQUE;
	else if (!vec__contains(&search->found, call->target))
		vec__push(&search->found, call->target);
}

static bool touches_return_address(struct target_code *code, const struct instruction *in)
{
	const struct arch *arch = code->target->arch;
	const struct effects *effects = &in->effects;

	if (!arch->pushed_by_call)
		return !in->flow && !effects->has_memory_operand && strstr(in->operands, "x30");
	if (!effects->has_memory_operand || effects->offset < 0 ||
	    (effects->base != arch->stack_pointer && effects->base != arch->frame_pointer))
		return false;

	const struct frame_rule *rule = target_code__frame(code, in->address);

	return !rule || (rule->cfa.base == effects->base &&
			 rule->cfa.offset - (s64)arch->pushed_by_call == effects->offset);
}

static void scan_function(struct call_search *search, u64 entry)
{
	const struct flow_graph *graph = flow_graphs__get(search->graphs, entry);

	if (!graph || graph->code.damaged) {
		search->behaviour |= CALL_IS_OPAQUE;
		return;
	}
	flow_graph__for_each(node, graph) {
		const struct instruction *in = flow_graph__instruction(graph, node);

		if (!graph->nodes[node].is_reached)
			continue;
		if (in->flow == FLOW_CALL || graph->nodes[node].exit > EXIT_RETURN)
			add_call(search, in);
		if (in->effects.switches_stack && !graph->has_frame_pointer)
			search->behaviour |= CALL_UNWINDS;
		if (touches_return_address(&search->graphs->code, in))
			search->behaviour |= CALL_READS_RETURN_ADDRESS;
	}
}

static unsigned int finish(struct call_search *search)
{
	for (size_t i = 0; i < search->found.len; i++)
		scan_function(search, search->found.items[i]);
	vec__free(&search->found);
	return search->behaviour;
}

unsigned int callees__of_call(struct flow_graphs *graphs, const struct instruction *call,
			      u64 probed)
{
	struct call_search search = { graphs, .probed = probed };

	add_call(&search, call);
	return finish(&search);
}

unsigned int callees__of_function(struct flow_graphs *graphs, u64 entry)
{
	struct call_search search = { graphs, .probed = entry };

	vec__push(&search.found, entry);
	return finish(&search);
}

bool callees__returns_promptly(struct flow_graphs *graphs, const struct instruction *call)
{
	return !(callees__of_call(graphs, call, UINT64_MAX) &
		 ~(CALL_IS_KNOWN | CALL_NEVER_RETURNS));
}

/* Whether it has destructors or handlers that an unwinder is to run. */
static bool has_landing_pads(const struct probe_target *target)
{
	return elf_file__section(target->binary, ".gcc_except_table").left;
}

/* Whether the file uses exceptions, longjmp, fibers or thread cancellation. */
static bool uses_unwinding(struct probe_target *target)
{
	if (has_landing_pads(target) || go__built(target->binary))
		return true;
	vec__for_each(stub, probe_target__stubs(target))
		if (library_function__find(stub->name) & CALL_UNWINDS)
			return true;
	return false;
}

static bool uses_function(struct probe_target *target, const char *name)
{
	vec__for_each(stub, probe_target__stubs(target))
		if (starts_with(stub->name, name) && stub->name[strlen(name)] == '@')
			return true;
	return probe_target__count_named(target, name);
}

/* A library cannot know whether the program that loads it does. */
static bool may_cancel_threads(struct probe_target *target)
{
	return !probe_target__count_named(target, "main") ||
	       uses_function(target, "pthread_cancel");
}

bool callees__handles_signals(struct probe_target *target)
{
	vec__for_each(stub, probe_target__stubs(target))
		if (starts_with(stub->name, "sigaction@") || strstr(stub->name, "signal@"))
			return true;
	return probe_target__count_named(target, "main") &&
	       probe_target__count_named(target, "sigaction");
}

/*
 * Any program may load a library and cancel a thread in it, which would skip destructors. The
 * kernel takes a call on an alternate signal stack that lies higher for a sign of a longjmp, and
 * forgets the return addresses below.
 */
static bool may_lose_return_address(struct probe_target *target, unsigned int behaviour)
{
	if (behaviour & CALL_CAN_BE_CANCELLED &&
	    (has_landing_pads(target) || may_cancel_threads(target)))
		return true;
	return go__built(target->binary) || uses_function(target, "sigaltstack");
}

bool callees__allow_uretprobe(struct probe_target *target, unsigned int behaviour)
{
	if (behaviour & (CALL_UNWINDS | CALL_READS_RETURN_ADDRESS | CALL_IS_OPAQUE | CALL_RECURSES))
		return false;
	/* A signal's handler may throw. */
	return !may_lose_return_address(target, behaviour) &&
	       !(uses_unwinding(target) && callees__handles_signals(target));
}

/* Compilers take it that nothing throws from such a function, so no working signal handler does. */
bool callees__allow_uretprobe_in_libc(struct probe_target *target, unsigned int behaviour)
{
	if ((behaviour & ~CALL_CAN_BE_CANCELLED) != CALL_IS_KNOWN ||
	    may_lose_return_address(target, behaviour))
		return false;
	return !callees__handles_signals(target) ||
	       !(uses_function(target, "swapcontext") || uses_function(target, "setcontext"));
}

bool callees__may_not_return(struct probe_target *target, unsigned int behaviour)
{
	return behaviour & (CALL_UNWINDS | CALL_EXITS) ||
	       (behaviour & CALL_IS_OPAQUE && uses_unwinding(target) &&
		!target_code__is_c_library(target));
}
