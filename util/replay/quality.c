// SPDX-License-Identifier: GPL-2.0-or-later
#include "replay/quality.h"

#include "io/log.h"
#include "resolve/skipped-callers.h"

/* A cause that affects a smaller share of the samples is not reported. */
#define MIN_PERCENT 2
/* The fiber check decodes instructions. After this many misses in a row, it is only sampled. */
#define FIBER_CHECKS_IN_FULL 512
#define FIBER_CHECK_INTERVAL 32
#define NEXT_LINE "\n         "

enum no_symbol_cause {
	NO_SYMBOL_STRIPPED,
	NO_SYMBOL_OTHER_BUILD,
	NO_SYMBOL_MISSING_FILE,
	NO_SYMBOL_KPTR_RESTRICT,
	NO_SYMBOL_OTHER_KERNEL,
	NO_SYMBOL_MODULE_LAYOUT,
	NO_SYMBOL_JIT,
	NO_SYMBOL_GUEST_KERNEL,
	NO_SYMBOL_GUEST_USER,
	NO_SYMBOL_UNMAPPED,
	NO_SYMBOL_CAUSE_COUNT,
};

struct advice {
	const char *cause, *hint;
	const char *const *runtime_hints; /* by runtime, where it differs; may be NULL */
};

static const char *const jit_map_hints[RUNTIME_COUNT] = {
	[RUNTIME_JVM] = "Run java with -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit.",
	[RUNTIME_NODE] = "Run node with --perf-basic-prof.",
	[RUNTIME_PYTHON] = "Run python with -X perf (from 3.12), or have its JIT write a map.",
};

static const char *const cfi_hints[RUNTIME_COUNT] = {
	[RUNTIME_RUST] = "Provide the binary, built with RUSTFLAGS='-C force-unwind-tables=yes'.",
	[RUNTIME_GO] = "Record with -g, since Go keeps frame pointers.",
	[RUNTIME_JVM] = "Run java with -XX:+PreserveFramePointer.",
	[RUNTIME_NODE] = "Record node with -g, and run it with --perf-basic-prof.",
	[RUNTIME_PYTHON] =
		"Provide python and its extensions, built with -fasynchronous-unwind-tables.",
};

static const char *const frame_pointer_hints[RUNTIME_COUNT] = {
	[RUNTIME_RUST] =
		"Build with RUSTFLAGS='-C force-frame-pointers=yes', or record with --call-graph dwarf.",
	[RUNTIME_GO] =
		"Go keeps them, but cgo's C may not. Record with --call-graph dwarf," NEXT_LINE
		"or add -fno-omit-frame-pointer to CGO_CFLAGS.",
	[RUNTIME_JVM] = "Run java with -XX:+PreserveFramePointer.",
	[RUNTIME_NODE] =
		"JavaScript keeps them, but node's libraries may not. Record with --call-graph dwarf," NEXT_LINE
		"and run node with --perf-basic-prof.",
	[RUNTIME_PYTHON] =
		"With -g, -X perf needs a python that was built with them. With any other," NEXT_LINE
		"record with --call-graph dwarf, and run it with -X perf_jit (-X perf in 3.12).",
};

static const struct advice no_symbol_advice[NO_SYMBOL_CAUSE_COUNT] = {
	[NO_SYMBOL_STRIPPED] = { "a stripped binary",
				 .hint = "Install its debug package, or use --debuginfod." },
	[NO_SYMBOL_OTHER_BUILD] = { "only another build is here",
				    .hint = "Add the recorded one with 'kperf buildid-cache --add', or use --symfs." },
	[NO_SYMBOL_MISSING_FILE] = { "the binary is not here",
				     .hint = "Bring it with 'kperf archive', or use --symfs or --debuginfod." },
	[NO_SYMBOL_KPTR_RESTRICT] = { "kallsyms was hidden from the recorder",
				      .hint = "Record as root, or set kernel.kptr_restrict to 0." },
	[NO_SYMBOL_OTHER_KERNEL] = { "that kernel's symbols are hidden or not here",
				     .hint = "Report as root, or use -k, --kallsyms or 'kperf archive'." },
	[NO_SYMBOL_JIT] = { "generated code that no map describes",
			    .hint = "Have the runtime write one, as node does with --perf-basic-prof.",
			    jit_map_hints },
	[NO_SYMBOL_GUEST_KERNEL] = { "the kernel of a KVM guest",
				     .hint = "Give 'kperf kvm' the recorded boot's --guestkallsyms and --guestmodules." },
	[NO_SYMBOL_GUEST_USER] = { "the programs of a KVM guest",
				   .hint = "Record inside the guest." },
	[NO_SYMBOL_MODULE_LAYOUT] = { "it is not known where the kernel put the module's code",
				      .hint = "Record with kperf as root, or give that boot's --kallsyms." },
	[NO_SYMBOL_UNMAPPED] = { "nothing is known to be mapped there",
				 .hint = "If records were lost, record with a larger -m." },
};

static const struct advice stack_advice[STACK_END_COUNT] = {
	[STACK_COPY_TOO_SMALL] = { "the stack copy is too small",
				   .hint = "Record with a larger one, up to --call-graph dwarf,65528 or unwind,65528." },
	[STACK_UNTOUCHED_PAGE] = { "the kernel's copy stopped at a page of the stack that was never touched",
				   .hint = "Initialize large local buffers, or record with -g." },
	[STACK_NO_RULE] = { "no unwinding tables for the code, or no stack to read",
			    .hint = "Provide the binary, built with -fasynchronous-unwind-tables.",
			    cfi_hints },
	[STACK_NO_FRAME_POINTER] = { "no frame pointers",
				     .hint = "Build with -fno-omit-frame-pointer, or record with --call-graph dwarf.",
				     frame_pointer_hints },
	[STACK_CUT_BY_LIBC] = { "the C library keeps no frame pointers",
				.hint = "Record with --call-graph dwarf." },
	[STACK_KERNEL_LIMIT] = { "it is deeper than the kernel follows",
				 .hint = "Raise kernel.perf_event_max_stack." },
	[STACK_RETURN_PROBE] = { "a uretprobe hides a return address",
				 .hint = "Record that probe's event too, with stacks and without a filter." },
};

static const struct advice stackless_advice = {
	"threads that had not run yet, or ran between samples",
	.hint = "Where the kernel cannot be sampled, short waits have none either. Record as root."
};

/* Counting in batches lets the cache misses overlap. */
void quality__count(struct quality *quality)
{
	for (u32 i = 0; i < quality->waiting; i++) {
		if (unlikely(quality->latest[i] >= quality->samples.len))
			vec__resize(&quality->samples, quality->latest[i] + 1024ULL);
		quality->samples.items[quality->latest[i]]++;
	}
	quality->waiting = 0;
}

void quality__add_samples(struct quality *quality, u32 location, u64 count)
{
	if (location >= quality->samples.len)
		vec__resize(&quality->samples, location + 1024ULL);
	quality->samples.items[location] += count;
}

/* The first truncated stack of a chunk is always checked. */
void quality__start_chunk(struct quality *quality)
{
	quality->fiber_misses =
		min(quality->parent->fiber_misses, FIBER_CHECKS_IN_FULL + FIBER_CHECK_INTERVAL - 1);
}

void quality__end_window(struct quality *quality, bool had_last_chunk)
{
	if (had_last_chunk)
		quality->parent->fiber_misses = quality->fiber_misses;
	hashmap__for_each(entry, &quality->runtime_by_stack)
		hashmap__set(&quality->parent->runtime_by_stack, entry->key, entry->value);
	hashmap__free(&quality->runtime_by_stack);
}

void quality__join(struct quality *quality)
{
	struct quality *parent = quality->parent;

	quality__count(quality);
	for (size_t location = quality->samples.len; location--;)
		quality__add_samples(parent, location, quality->samples.items[location]);
	parent->time += quality->time;
	parent->stackless_time += quality->stackless_time;
	for (int end = 0; end < STACK_END_COUNT; end++)
		for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++)
			parent->stacks[end][runtime] += quality->stacks[end][runtime];
	quality__free(quality);
}

/* A language runtime may contain some Rust, so it takes precedence over the program's compiler. */
static enum runtime runtime_of_stack(struct stack_walker *stacks, const struct address_space *space,
				     struct dso *last)
{
	const struct dso_context *context = &stack_walker__locations(stacks)->dsos->context;
	enum runtime of_process = runtime__of_process(space, context);
	struct dso *program = space->program;

	if (last && last != program && runtime__of_binary(last, context))
		return runtime__of_binary(last, context);
	return of_process ?: program ? runtime__of_binary(program, context) : RUNTIME_C;
}

/* The outermost frame that is in any code; or NULL. */
static struct dso *last_dso(const struct stack_walker *stacks)
{
	for (size_t at = stacks->frames.len; at--;) {
		struct dso *dso =
			locations__dso(stack_walker__locations(stacks), stacks->frames.items[at]);

		if (dso__has_code(dso))
			return dso;
	}
	return NULL;
}

/* Whether the current stack is complete, although it did not reach main(). */
static bool is_whole_without_main(struct quality *quality, struct stack_walker *stacks,
				  const struct thread *thread)
{
	const struct locations *locations = stack_walker__locations(stacks);
	const u32 *frames = stacks->frames.items, *end = frames + stacks->frames.len;
	u64 *misses = &quality->fiber_misses;
	bool is_chain = stacks->end == STACK_NO_FRAME_POINTER;

	if (stacks->end == STACK_KERNEL_LIMIT || stacks->end == STACK_RETURN_PROBE ||
	    stacks->end == STACK_COPY_TOO_SMALL)
		return false;
	while (frames < end && locations__dso(locations, *frames)->level != '.')
		frames++;
	/* The program that called execve is gone. */
	if (thread->before_exec && frames < end &&
	    locations__dso(locations, *frames)->kind == DSO_UNKNOWN)
		return true;
	if (++*misses > FIBER_CHECKS_IN_FULL && *misses % FIBER_CHECK_INTERVAL)
		return false;
	if (fibers__reach_start(
		    &stacks->fibers, &stacks->unwinder, frames, end - frames,
		    !is_chain || stacks->at_call_sites ? FRAME_IN_CALL : FRAME_AT_RETURN, is_chain))
		*misses = 0;
	return !*misses;
}

/* Whether only the C library is seen to lack frame pointers. Any leaf may do without. */
static bool is_cut_by_libc(struct stack_walker *stacks)
{
	bool found = false, is_caller = false;

	vec__for_each(frame, &stacks->frames) {
		const struct dso *dso = locations__dso(stack_walker__locations(stacks), *frame);

		if (dso->level != '.')
			continue;
		if (!dso__has_code(dso))
			break;
		if (runtime__is_libc(dso))
			found = found ||
				skipped_callers__is_frameless(&stacks->unwinder, *frame,
							      is_caller && !stacks->at_call_sites);
		else if (is_caller && skipped_callers__is_frameless(&stacks->unwinder, *frame,
								    !stacks->at_call_sites))
			return false;
		is_caller = true;
	}
	return found;
}

void quality__add_stack(struct quality *quality, struct stack_walker *stacks,
			const struct thread *thread)
{
	if (stacks->end == STACK_WHOLE || is_whole_without_main(quality, stacks, thread)) {
		quality->stacks[STACK_WHOLE][RUNTIME_C]++;
		return;
	}

	struct dso *last = last_dso(stacks);
	u64 key = (u64)thread->space->version << 32 | (last ? last->index : UINT32_MAX);
	u64 known = (quality->parent ? hashmap__get(&quality->parent->runtime_by_stack, key) : 0) ?:
			    hashmap__get(&quality->runtime_by_stack, key);

	if (!known)
		hashmap__set(&quality->runtime_by_stack, key,
			     known = 1 + runtime_of_stack(stacks, thread->space, last));

	enum runtime runtime = known - 1;
	enum stack_end end = stacks->end;

	if (end == STACK_NO_FRAME_POINTER && (runtime == RUNTIME_C || runtime == RUNTIME_RUST) &&
	    is_cut_by_libc(stacks))
		end = STACK_CUT_BY_LIBC;
	quality->stacks[end][runtime]++;
}

static enum runtime runtime_of_generated(const struct machine *machine, const struct dso *dso)
{
	const struct thread *process =
		hashmap__get_pointer(&machine->threads.by_tid, (u32)dso->key.instance);

	return dso->kind == DSO_JIT && process ?
		       runtime__of_process(process->space, &machine->dsos.context) :
		       RUNTIME_C;
}

static enum no_symbol_cause no_symbol_cause_of(const struct dso *dso,
					       const struct dso_context *context)
{
	bool is_hidden = !context->kernel || !context->kernel->ref_address;

	if (dso->kind == DSO_JIT || dso->kind == DSO_JITDUMP || dso->kind == DSO_ANONYMOUS)
		return NO_SYMBOL_JIT;
	if (dso->level == 'g' || dso->level == 'u')
		return dso->level == 'g' ? NO_SYMBOL_GUEST_KERNEL : NO_SYMBOL_GUEST_USER;
	if (dso->level == 'k' && is_hidden)
		return NO_SYMBOL_KPTR_RESTRICT;
	if (dso->lacks_layout)
		return NO_SYMBOL_MODULE_LAYOUT;
	if (dso->kind == DSO_UNKNOWN || (dso->level == 'k' && dso->symbols.count))
		return NO_SYMBOL_UNMAPPED;
	if (dso->saw_other_build)
		return NO_SYMBOL_OTHER_BUILD;
	if (dso->kind == DSO_KERNEL)
		return NO_SYMBOL_OTHER_KERNEL;
	return dso->binary || dso->symbol_file ? NO_SYMBOL_STRIPPED : NO_SYMBOL_MISSING_FILE;
}

static bool is_significant(u64 count, u64 total)
{
	return count && count * 100 >= total * MIN_PERCENT;
}

static const char *runtime_hint(const struct advice *advice, enum runtime runtime)
{
	return advice->runtime_hints ? advice->runtime_hints[runtime] : NULL;
}

static void add_hint(struct buf *note, const struct advice *advice, enum runtime runtime)
{
	buf__printf(note, NEXT_LINE "%s", runtime_hint(advice, runtime) ?: advice->hint);
}

static void add_cause(struct buf *note, u64 count, u64 total, const char *symptom,
		      const struct advice *advice, const struct dso *worst)
{
	buf__printf(note, "\n  %5.1f%% %s: %s", 100.0 * (double)count / (double)total, symptom,
		    advice->cause);
	if (worst && worst->kind != DSO_UNKNOWN && worst->kind != DSO_KERNEL) {
		buf__puts(note, " (most in ");
		buf__text(note, worst->short_name);
		buf__putc(note, ')');
	}
	buf__putc(note, '.');
}

static void explain_symbols(const struct quality *quality, const struct locations *locations,
			    const struct machine *machine, struct buf *note)
{
	AUTO_FREE u64 *unresolved = xcalloc(machine->dsos.count, sizeof(*unresolved));
	const struct dso *worst[NO_SYMBOL_CAUSE_COUNT] = {};
	u64 counts[NO_SYMBOL_CAUSE_COUNT] = {}, total = 0;

	/* What was never resolved was not shown either. */
	for (size_t id = 0; id < min(quality->samples.len, locations->count); id++) {
		const struct location *location = locations__get(locations, id);

		total += quality->samples.items[id];
		if (location->resolved && !location->name)
			unresolved[location->dso->index] += quality->samples.items[id];
	}
	dsos__for_each(dso, &machine->dsos) {
		enum no_symbol_cause cause =
			no_symbol_cause_of(dso, dso__context(dso, &machine->dsos.context));

		counts[cause] += unresolved[dso->index];
		if (!worst[cause] || unresolved[dso->index] > unresolved[worst[cause]->index])
			worst[cause] = dso;
	}
	for (int cause = 0; cause < NO_SYMBOL_CAUSE_COUNT; cause++) {
		if (!is_significant(counts[cause], total))
			continue;
		add_cause(note, counts[cause], total, "have no symbol", &no_symbol_advice[cause],
			  worst[cause]);
		add_hint(note, &no_symbol_advice[cause],
			 cause == NO_SYMBOL_JIT ? runtime_of_generated(machine, worst[cause]) :
						  RUNTIME_C);
	}
}

/* Prints a hint for the runtime with the most samples, and for each other above the threshold. */
static void explain_truncation(const u64 *by_runtime, u64 total, const struct advice *advice,
			       struct buf *note)
{
	u64 counts[RUNTIME_COUNT] = {}, sum = 0, most = 0;

	for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++) {
		u64 *count = &counts[runtime_hint(advice, runtime) ? runtime : RUNTIME_C];

		*count += by_runtime[runtime];
		most = max(most, *count);
		sum += by_runtime[runtime];
	}
	if (!is_significant(sum, total))
		return;
	add_cause(note, sum, total, "have a cut stack", advice, NULL);
	for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++)
		if (counts[runtime] == most || is_significant(counts[runtime], total))
			add_hint(note, advice, runtime);
}

void quality__explain(struct quality *quality, const struct locations *locations,
		      const struct machine *machine)
{
	AUTO_BUF struct buf note = {};
	u64 stacks = 0;

	quality__count(quality);
	explain_symbols(quality, locations, machine, &note);
	for (int end = 0; end < STACK_END_COUNT; end++)
		for (int runtime = 0; runtime < RUNTIME_COUNT; runtime++)
			stacks += quality->stacks[end][runtime];
	for (int end = STACK_WHOLE + 1; end < STACK_END_COUNT; end++)
		explain_truncation(quality->stacks[end], stacks, &stack_advice[end], &note);
	if (is_significant(quality->stackless_time / 100, quality->time / 100)) {
		add_cause(&note, quality->stackless_time, quality->time, "of the time has no stack",
			  &stackless_advice, NULL);
		add_hint(&note, &stackless_advice, RUNTIME_C);
	}
	if (note.len)
		log__info("Note: of these samples,%s", buf__string(&note));
}

void quality__free(struct quality *quality)
{
	vec__free(&quality->samples);
	hashmap__free(&quality->runtime_by_stack);
}
