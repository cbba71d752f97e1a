// SPDX-License-Identifier: GPL-2.0-or-later
#include "session/quality.h"

#include "base/log.h"
#include "session/session.h"

/* A cause that touches a smaller share of the samples is not worth the reader's time. */
#define LEAST_PERCENT 2

enum gap {
	GAP_STRIPPED,
	GAP_OTHER_BUILD,
	GAP_MISSING,
	GAP_HIDDEN_KERNEL,
	GAP_OTHER_KERNEL,
	GAP_GENERATED,
	GAP_UNMAPPED,
	GAP_COUNT,
};

struct advice {
	const char *cause, *remedy;
};

static const struct advice gap_advice[GAP_COUNT] = {
	[GAP_STRIPPED] = { "a stripped binary", "Install its debug package, or use --debuginfod." },
	[GAP_OTHER_BUILD] = { "only another build is here",
			      "Add the recorded one with 'kperf buildid-cache --add', or use --symfs." },
	[GAP_MISSING] = { "the binary is not here",
			  "Bring it with 'kperf archive', or use --symfs or --debuginfod." },
	[GAP_HIDDEN_KERNEL] = { "kallsyms was hidden from the recorder",
				"Record as root, or set kernel.kptr_restrict to 0." },
	[GAP_OTHER_KERNEL] = { "that kernel's symbols are hidden or not here",
			       "Report as root, or use -k, --kallsyms or 'kperf archive'." },
	[GAP_GENERATED] = { "generated code that no map describes",
			    "Have the runtime write one, as node does with --perf-basic-prof." },
	[GAP_UNMAPPED] = { "nothing is known to be mapped there",
			   "If records were lost, record with a larger -m." },
};

static const struct advice stack_advice[STACK_END_COUNT] = {
	[STACK_COPY_TOO_SMALL] = { "the stack copy is too small",
				   "Record with a larger one, up to --call-graph dwarf,65528." },
	[STACK_NO_RULE] = { "no unwinding tables for the code, or no stack to read",
			    "Provide the binary, built with -fasynchronous-unwind-tables." },
	[STACK_NO_FRAME_POINTER] = { "no frame pointers",
				     "Build with -fno-omit-frame-pointer, or record with --call-graph dwarf." },
	[STACK_KERNEL_LIMIT] = { "it is deeper than the kernel follows",
				 "Raise kernel.perf_event_max_stack." },
	[STACK_RETURN_PROBE] = { "a uretprobe hides a return address",
				 "Record that probe's event too, with stacks and without a filter." },
};

/* In a loop of their own, the fetches from memory overlap. */
void quality__count(struct quality *quality)
{
	for (u32 i = 0; i < quality->waiting; i++) {
		if (unlikely(quality->latest[i] >= quality->samples.len))
			vec__resize(&quality->samples, quality->latest[i] + 1024ULL);
		quality->samples.items[quality->latest[i]]++;
	}
	quality->waiting = 0;
}

static enum gap gap_of(const struct dso *dso, const struct dso_context *context)
{
	bool is_hidden = !context->kernel || !context->kernel->anchor_address;

	if (dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP || dso->kind == DSO_ANONYMOUS)
		return GAP_GENERATED;
	if (dso->level == 'k' && is_hidden)
		return GAP_HIDDEN_KERNEL;
	if (dso->kind == DSO_UNKNOWN || (dso->level == 'k' && dso->symbols.count))
		return GAP_UNMAPPED;
	if (dso->saw_other_build)
		return GAP_OTHER_BUILD;
	if (dso->kind == DSO_KERNEL)
		return GAP_OTHER_KERNEL;
	return dso->binary || dso->symbol_file ? GAP_STRIPPED : GAP_MISSING;
}

static void add_line(struct buf *note, u64 count, u64 total, const char *lack,
		     const struct advice *advice, const struct dso *worst)
{
	if (!count || count * 100 < total * LEAST_PERCENT)
		return;
	buf__printf(note, "\n  %5.1f%% %s: %s", 100.0 * (double)count / (double)total, lack,
		    advice->cause);
	if (worst && worst->kind != DSO_UNKNOWN && worst->kind != DSO_KERNEL) {
		buf__puts(note, " (most in ");
		buf__text(note, worst->short_name);
		buf__putc(note, ')');
	}
	buf__printf(note, ".\n         %s", advice->remedy);
}

static void explain_symbols(struct session *session, struct buf *note)
{
	AUTO_FREE u64 *nameless = xcalloc(session->machine.dso_count, sizeof(*nameless));
	const struct dso *worst[GAP_COUNT] = {};
	u64 counts[GAP_COUNT] = {}, total = 0;

	/* What was never resolved was not shown either. */
	for (size_t id = 0; id < min(session->quality.samples.len, session->locations.all.len);
	     id++) {
		const struct location *location = &session->locations.all.items[id];

		total += session->quality.samples.items[id];
		if (location->resolved && !location->name)
			nameless[location->dso->index] += session->quality.samples.items[id];
	}
	rb__for_each(node, &session->machine.dsos) {
		const struct dso *dso = container_of(node, struct dso, node);
		enum gap gap = gap_of(dso, &session->machine.context);

		counts[gap] += nameless[dso->index];
		if (!worst[gap] || nameless[dso->index] > nameless[worst[gap]->index])
			worst[gap] = dso;
	}
	for (int gap = 0; gap < GAP_COUNT; gap++)
		add_line(note, counts[gap], total, "have no symbol", &gap_advice[gap], worst[gap]);
}

void quality__explain(struct session *session)
{
	AUTO_BUF struct buf note = {};
	u64 stacks = 0;

	quality__count(&session->quality);
	explain_symbols(session, &note);
	for (int end = 0; end < STACK_END_COUNT; end++)
		stacks += session->stack_ends[end];
	for (int end = STACK_WHOLE + 1; end < STACK_END_COUNT; end++)
		add_line(&note, session->stack_ends[end], stacks, "have a cut stack",
			 &stack_advice[end], NULL);
	if (note.len)
		log__info("Note: of these samples,%s", buf__string(&note));
}
