// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/arguments/short-pointers.h"

#include "arch/stores.h"

#define MAX_ADVANCE 256 /* bytes from the entry */

bool short_pointers__are_loaded(const struct probe_target *target, const struct place *place,
				const char *type)
{
	bool starts_with_load = place->base == BASE_FETCH && *place->symbol == '@';

	return target->arch && target->arch->word_size == 4 && place->base != BASE_CURRENT &&
	       (starts_with_load + place->load_count + place->in_memory > 1 ||
		(type && strstr(type, "string[")));
}

/* Position-independent code calls such a function to find its own address. */
static bool finds_own_address(const struct probe_target *target, const struct instruction *in)
{
	const struct raw_symbol *callee =
		in->target ? probe_target__function_at(target, in->target) : NULL;

	return in->flow == FLOW_CALL && (in->target == in->address + in->size ||
					 (callee && strstr(callee->name, "get_pc_thunk")));
}

bool short_pointers__advance(struct site_finder *finder, struct site *site)
{
	struct scope_function function = scope__function(site->scope);

	if (function.is_inlined || function.entry != scope__address(site->scope) || site->is_exit ||
	    site->is_fixed || site->address - function.entry > MAX_ADVANCE ||
	    (site->address != function.entry && !site->is_advanced))
		return false;

	const struct flow_graph *graph = site_finder__graph(finder, site);
	u32 node = graph ? flow_graph__node_at(graph, site->address) : NO_NODE;
	const struct instruction *in =
		node != NO_NODE ? flow_graph__instruction(graph, node) : NULL;
	u32 next = in ? flow_graph__node_at(graph, in->address + in->size) : NO_NODE;

	if (next == NO_NODE || flow_graph__is_join(graph, next) || graph->has_hidden_jumps ||
	    flow_graph__instruction(graph, next)->effects.unsafe_for_uprobe ||
	    (in->flow != FLOW_NEXT && !finds_own_address(finder->target, in)))
		return false;
	site->address += in->size;
	site->offset += site->symbol ? in->size : 0;
	site->is_advanced = true;
	return true;
}

bool short_pointers__forward(const struct variables *variables, struct place *place)
{
	const struct probe_target *target = variables->target;
	u64 entry = scope__address(variables->scope);
	AUTO_CODE struct code code = {};

	code__decode(&code, target->arch,
		     elf_file__read(target->binary, entry, variables->site->address - entry),
		     entry);
	return code.all.len && stores__forward(target->arch, &code, place);
}
