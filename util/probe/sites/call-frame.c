// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/sites/call-frame.h"

#include <elf.h>

#include "elf/go-lines.h"

/* The DWARF numbers of the registers in which Go keeps its goroutine. */
#define X86_64_GOROUTINE 14
#define ARM64_GOROUTINE 28
#define STACK_TOP_IN_GOROUTINE 8

struct frame_finder {
	struct site_finder *finder;
	const struct arch *arch;
	struct go_lines go;
};

static bool is_inlined(const struct site *site)
{
	return site->instance && site->instance->is_inlined;
}

static bool is_return_probe(const struct site *site)
{
	return (site->step == STEP_RETURN || site->step == STEP_NONE) && !site->is_exit;
}

/* Whether the site is on the way out, or on the way in before anything is pushed. */
static bool has_stack_of_entry(const struct frame_finder *frames, const struct site *site)
{
	if (site->address == site->host || !site->has_host)
		return true;

	const struct flow_graph *graph = site_finder__graph(frames->finder, site);
	u32 node = graph ? flow_graph__node_at(graph, site->address) : NO_NODE;

	if (node == NO_NODE)
		return false;
	if (graph->nodes[node].exit)
		return true;
	for (; node > graph->entry && !flow_graph__is_join(graph, node); node--)
		if (!vec__contains(&graph->nodes[node].predecessors, node - 1) ||
		    flow_graph__instruction(graph, node - 1)->effects.written >>
				    frames->arch->stack_pointer &
			    1)
			return false;
	return node == graph->entry;
}

static bool find_frame(const struct frame_finder *frames, const struct site *site,
		       struct frame_formula *cfa)
{
	*cfa = (struct frame_formula){ .base = frames->arch->stack_pointer };
	if (is_return_probe(site))
		return true;
	if (site->is_in_caller)
		return site->step == STEP_ENTRY ||
		       !(site->changed_registers >> frames->arch->stack_pointer & 1);
	cfa->offset = (s32)frames->arch->pushed_by_call;
	if (has_stack_of_entry(frames, site))
		return true;

	const struct frame_rule *rule =
		target_code__frame(&frames->finder->graphs.code, site->address);

	if (rule)
		*cfa = rule->cfa;
	return rule && !cfa->operations && cfa->base < frames->arch->register_count;
}

/* Go's assembly need not keep the goroutine's register, but the runtime's own moves no stack. */
static bool runs_on_goroutine(const struct frame_finder *frames, const struct site *site)
{
	struct go_stack_use use;

	return go_lines__find_stack_use(&frames->go, site->host, &use) && !use.is_assembly;
}

static void add_goroutine(const struct arch *arch, struct buf *out)
{
	const char *name =
		arch->registers[arch->machine == EM_X86_64 ? X86_64_GOROUTINE : ARM64_GOROUTINE]
			.name;

	buf__printf(out, " " GOROUTINE_FIELD "=%%%s:x64 " STACK_TOP_FIELD "=+%d(%%%s):x64", name,
		    STACK_TOP_IN_GOROUTINE, name);
}

static void add_caller(const struct arch *arch, const struct site *site, struct frame_formula cfa,
		       struct buf *out)
{
	bool has_returned = is_return_probe(site) || site->is_in_caller || is_inlined(site);

	buf__puts(out, " " CALLER_FIELD "=");
	if (has_returned || !arch->pushed_by_call)
		buf__printf(
			out, "%%%s",
			arch->registers[has_returned ? arch->program_counter : arch->return_address]
				.name);
	else
		buf__printf(out, "%+d(%%%s)", cfa.offset - (s32)arch->pushed_by_call,
			    arch->registers[cfa.base].name);
	buf__printf(out, ":x%u", 8 * arch->word_size);
}

/* Returns why that is not possible, or NULL. */
static const char *add_fetches(const struct frame_finder *frames, const struct site *site,
			       struct buf *out)
{
	const struct arch *arch = frames->arch;
	const struct instance *first = frames->finder->target->debug.index.instances;
	bool reads_caller =
		frames->finder->options->timing.reads_caller && site->step == STEP_RETURN;
	struct frame_formula cfa;

	if (!find_frame(frames, site, &cfa))
		return "the unwinding tables do not say where its stack frame is";
	if (runs_on_goroutine(frames, site) && arch->word_size == 4)
		return "32-bit Go keeps its goroutine where a probe cannot read it";
	if (reads_caller && !arch->pushed_by_call && site->is_exit && site->changed_registers)
		return "its return cannot take a probe, and before that the caller's address is signed";
	buf__printf(out,
		    " " FRAME_BASE_FIELD "=%%%s:x64 " FRAME_OFFSET_FIELD "=\\%d:s32 " COPY_FIELD
		    "=\\%td:u32",
		    arch->registers[cfa.base].name, cfa.offset,
		    is_inlined(site) ? site->instance - first + 1 : 0);
	if (runs_on_goroutine(frames, site))
		add_goroutine(arch, out);
	if (reads_caller)
		add_caller(arch, site, cfa, out);
	return NULL;
}

void call_frame__add_fetches(struct site_finder *finder, site_vec *sites, struct arena *arena)
{
	struct frame_finder frames = { finder, .arch = finder->target->arch };
	AUTO_BUF struct buf text = {};

	if (finder->target->kind == BINARY_USER && go__built(finder->target->binary))
		go_lines__open(&frames.go, finder->target->binary);
	vec__for_each(site, sites) {
		const char *reason = site->is_unplaced ? NULL : add_fetches(&frames, site, &text);

		if (site->step)
			site->arguments = arena__printf(arena, "%s%s", site->arguments ?: "",
							buf__string(&text));
		else
			site->frame = arena__strdup(arena, buf__string(&text));
		site->reject_reason = site->reject_reason ?: reason;
		site->is_unplaced |= reason != NULL;
		text.len = 0;
	}
}
