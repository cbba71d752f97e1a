// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites/site-check.h"

#include <ctype.h>
#include <errno.h>

#include "io/log.h"
#include "probe/sites/shared-code.h"
#include "probe/target/patch-area.h"

#define LONGEST_MOVE 8 /* instructions */

static struct error *check_boundary(const struct code *code, u64 start, u64 address)
{
	u64 before = start;

	vec__for_each(in, &code->all) {
		if (in->address == address)
			return NULL;
		if (in->address < start || in->address > address)
			continue;
		if (in->flow == FLOW_UNKNOWN && in->size == 1)
			return error__coded(
				ENODATA,
				"comes after bytes that kperf cannot decode, at +%" PRIu64
				", so it may be inside an instruction",
				in->address - start);
		before = in->address;
	}
	return error__new("is not the start of an instruction; the one there starts at +%" PRIu64,
			  before - start);
}

static struct error *check_in(struct target_code *code, const struct code *decoded, u64 address)
{
	const struct probe_target *target = code->target;
	struct cursor byte = elf_file__read(target->binary, address, 1);
	AUTO_CODE struct code own = { .skips_effects = true };
	struct function_bounds function;

	if (!target_code__is_executable(target, address))
		return error__new("is not in the executable code of %s", target->title);
	vec__for_each(stub, probe_target__stubs(code->target))
		if (stub->address == address)
			return NULL;
	if (!target_code__function_at(target, address, &function))
		return address == target->binary->header.e_entry ?
			       NULL :
			       error__coded(
				       ENODATA,
				       "is in no function that the symbols or the unwinding tables of %s know, so it may be inside an instruction",
				       target->title);
	if (address == function.start)
		return NULL;
	if (!decoded && !target_code__decode(code, &function, &own))
		return error__coded(ENODATA,
				    "is inside a function whose instructions kperf cannot decode");
	return byte.overrun ? error__new("is not in the file") :
			      check_boundary(decoded ?: &own, function.start, address);
}

struct error *site_check__address(struct target_code *code, u64 address)
{
	return check_in(code, NULL, address);
}

struct error *site_check__offset(struct probe_target *target, u64 offset)
{
	GUARD(target_code__free) struct target_code code = { .target = target };
	AUTO_CODE struct code decoded = {};
	u64 address;

	if (!elf_file__offset_to_address(target->binary, offset, &address))
		return error__new("is in no segment of %s", target->title);

	TRY(site_check__address(&code, address));
	target_code__decode_at(&code, address, &decoded);

	const struct instruction *in = code__at(&decoded, address);

	return in && in->effects.unsafe_for_uprobe ?
		       error__new("is an instruction that a uprobe cannot take: %s", in->mnemonic) :
		       NULL;
}

static void unplace(struct site_finder *finder, struct site *site, const char *reason)
{
	site->reject_reason = arena__printf(&finder->target->arena, "the place at %#" PRIx64 " %s",
					    site->address, reason);
	site->is_unplaced = true;
}

/* Rejects a site if DWARF and the symbols disagree on where its function starts. */
static void check_host(struct site_finder *finder, struct site *site)
{
	struct function_bounds function;

	if (!site->has_host || site->is_unplaced || finder->target->kind != BINARY_USER)
		return;
	if (!target_code__function_at(finder->target, site->host, &function) ||
	    function.start != patch_area__start(finder->target, site->host))
		unplace(finder, site,
			"is in a function that the symbols do not have where the debug information has it");
}

void site_check__find_host(struct site_finder *finder, struct site *site)
{
	struct function_bounds function;

	if (site->scope && !site->symbol) {
		site->host = scope__address(scope__host(site->scope));
		site->has_host = true;
		check_host(finder, site);
	} else if (site->symbol && !site->offset) {
		site->host = site->address;
		site->has_host = !ends_with(site->symbol->name, "@plt");
	} else if (target_code__function_at(finder->target, site->address, &function)) {
		site->host = function.start;
		site->has_host = true;
	}
	site->reject_reason = site->reject_reason    ?:
				      site->is_fixed ? NULL :
						       shared_code__check_host(finder, site);
}

static bool names_register(const char *arguments, const char *name)
{
	for (const char *at = arguments; (at = strchr(at, '%')); at++)
		if (starts_with(at + 1, name) && !isalnum((u8)at[1 + strlen(name)]))
			return true;
	return false;
}

static bool keeps_values(const struct arch *arch, const struct site *site, const char *arguments)
{
	if (site->changes_memory && strpbrk(arguments, "(@"))
		return false;
	for (u32 i = 0; i < arch->register_count; i++)
		if (site->changed_registers >> i & 1 &&
		    (names_register(arguments, arch->registers[i].name) ||
		     strstr(arguments, "$arg") ||
		     (i == arch->stack_pointer && strstr(arguments, "$stack"))))
			return false;
	return true;
}

struct placement {
	struct site_finder *finder;
	struct hashmap taken; /* by the probe point's sites so far */
};

static bool is_free(const struct placement *placement, const struct instruction *in)
{
	return !hashmap__get(&placement->taken, in->address) &&
	       !(in->effects.unsafe_for_uprobe && placement->finder->target->kind == BINARY_USER);
}

static bool move(const struct placement *placement, const struct flow_graph *graph, bool forwards,
		 const char *arguments, struct site *site)
{
	u32 node = flow_graph__node_at(graph, site->address);
	struct site moved = *site;

	moved.changed_registers |= 1ULL << placement->finder->target->arch->program_counter;
	for (int i = 0; i < LONGEST_MOVE; i++) {
		u32 next = (forwards ? flow_graph__next_in_block :
				       flow_graph__previous_in_block)(graph, node);

		const u32_vec *before = &graph->nodes[node].predecessors;

		if (!forwards && next == NO_NODE && before->len == 1 &&
		    !flow_graph__is_join(graph, node) && !graph->has_hidden_jumps &&
		    !site->is_exit &&
		    site_finder__may_cross(placement->finder,
					   flow_graph__instruction(graph, before->items[0])))
			next = before->items[0];
		if (next == NO_NODE)
			break;
		site__move_across(&moved, flow_graph__instruction(graph, forwards ? node : next),
				  flow_graph__instruction(graph, next)->address);
		node = next;
		if (is_free(placement, flow_graph__instruction(graph, node)) &&
		    keeps_values(placement->finder->target->arch, &moved, arguments)) {
			*site = moved;
			return true;
		}
	}
	return false;
}

/*
 * A uretprobe needs the stack as it is at an entry or an exit, and an offset is the user's choice.
 */
static bool may_move(const struct site_finder *finder, const struct site *site)
{
	return (!finder->spec->is_return || site->is_exit) && !site->is_fixed;
}

static void check_instruction(struct placement *placement, const struct flow_graph *graph,
			      const char *arguments, struct site *site)
{
	struct site_finder *finder = placement->finder;
	const struct instruction *in = code__at(&graph->code, site->address);
	bool is_taken = hashmap__get(&placement->taken, site->address);

	if (!is_free(placement, in) &&
	    !(may_move(finder, site) && (move(placement, graph, true, arguments, site) ||
					 move(placement, graph, false, arguments, site))))
		unplace(finder, site,
			is_taken ?
				"starts two of its runs, and can take only one probe" :
				arena__printf(
					&finder->target->arena,
					"has an instruction that a uprobe cannot take (%s), and no neighbour runs as often%s",
					in->mnemonic, *arguments ? " with the same values" : ""));
	else if (!keeps_values(finder->target->arch, site, arguments))
		unplace(finder, site, "runs as often as it does, but does not have its values yet");
}

static void check(struct placement *placement, const char *arguments, struct site *site)
{
	struct site_finder *finder = placement->finder;
	bool is_moved = site->changed_registers || site->changes_memory;
	bool is_taken = hashmap__get(&placement->taken, site->address);
	bool is_program = finder->target->kind == BINARY_USER;
	const struct flow_graph *graph =
		is_program || is_taken || is_moved ? site_finder__graph(finder, site) : NULL;
	bool is_inside = graph && code__at(&graph->code, site->address);
	AUTO_ERROR struct error *err =
		is_program ? check_in(&finder->graphs.code, is_inside ? &graph->code : NULL,
				      site->address) :
			     NULL;

	if (err)
		unplace(finder, site, err->message);
	else if (is_inside)
		check_instruction(placement, graph, arguments, site);
	else if (graph && is_program)
		unplace(finder, site, "is outside the function that it is said to be in");
	else if (is_taken && !finder->target->kallsyms.hidden)
		unplace(finder, site, "starts two of its runs, and can take only one probe");
	hashmap__set(&placement->taken, site->address, true);
}

void site_check__all(struct site_finder *finder, site_vec *sites)
{
	struct placement placement = { .finder = finder };

	vec__for_each(site, sites) {
		if (site != sites->items && site->point_id != site[-1].point_id)
			hashmap__free(&placement.taken);
		if (!site->is_unplaced)
			check(&placement, site->arguments, site);
	}
	hashmap__free(&placement.taken);
}

/* Returns NULL if the probe point's hits will be exact. */
static struct error *check_point(const struct site_finder *finder, const struct site *first,
				 const struct site *end, bool *is_kept)
{
	const struct probe_spec *spec = finder->spec;
	AUTO_FREE char *name = name__readable(first->function, true);
	const char *reason = NULL;
	bool has_place = false;

	for (const struct site *site = first; site < end; site++) {
		reason = reason ?: site->reject_reason;
		has_place |= !site->is_unplaced;
	}
	*is_kept = !reason || (has_place && finder->options->inexact);
	if (!reason)
		return NULL;

	AUTO_FREE char *place = finder->is_glob ?
					xasprintf("%s%s", name, spec->is_return ? "%return" : "") :
					xstrdup(spec->point);

	if (*is_kept)
		return error__new("the hits of '%s' will not be exact: %s", place, reason);
	return error__new("cannot probe '%s'%s: %s%s", place, has_place ? " exactly" : "", reason,
			  has_place ? ". --inexact takes what can be had" : "");
}

struct error *site_check__apply_rejections(struct site_finder *finder, site_vec *sites)
{
	const struct site *end = sites->items + sites->len;
	size_t kept = 0;

	for (struct site *first = sites->items, *next; first < end; first = next) {
		bool is_kept;

		next = first + sites__count_in_point(sites, first - sites->items);

		struct error *err = check_point(finder, first, next, &is_kept);

		if (!is_kept &&
		    ((!finder->is_glob && !finder->options->inexact) || (next == end && !kept)))
			return err;
		log__warn_error(error__append(err, "%s", is_kept ? "" : "; left out"));
		for (struct site *site = first; is_kept && site < next; site++) {
			site->reject_reason = NULL;
			if (!site->is_unplaced)
				sites->items[kept++] = *site;
		}
	}
	sites->len = kept;
	return NULL;
}
