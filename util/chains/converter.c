// SPDX-License-Identifier: GPL-2.0-or-later
#include "chains/converter.h"

#include "base/clock.h"
#include "chains/events.h"
#include "chains/python-map.h"
#include "chains/sample.h"
#include "io/file.h"
#include "io/log.h"
#include "replay/gc.h"

#define GC_INTERVAL (5000 * NSEC_PER_MSEC)
/* How much of new files is copied to memory in that time. */
#define COPY_BUDGET (64 << 20)

struct error *chain_converter__open(struct chain_converter *converter, struct source *source,
				    const struct measure_setup *setup)
{
	struct session *session = &converter->session;
	struct dso_context *context = &session->machine.dsos.context;

	converter->source = source;
	source->settles_batches = !source->rewriter.rewrite;
	chain_events__describe(&converter->written, source__events(source), setup);
	TRY(session__open_live(session, &(struct session_options){ .globals = setup->globals },
			       source__events(source), (struct cursor){}));
	converter->mapped_files = (struct mapped_files){ .events = source__events(source),
							 .started = source->mapped_files.started };
	context->open_mapped = mapped_files__open;
	context->opener = &converter->mapped_files;
	context->recording_ended = UINT64_MAX;
	session->stacks.unwinder.addresses = &converter->addresses;
	converter->last_gc = clock__now();
	return NULL;
}

/* Frees the tasks that have ended, the files that only they had mapped, and all locations. */
static void collect_garbage(struct chain_converter *converter)
{
	struct gc gc;

	gc__start(&gc, &converter->session);
	gc__finish(&gc);
	quality__free(&converter->session.quality);
	converter->copied = 0;
	converter->last_gc = clock__now();
}

static const struct thread *walk(struct chain_converter *converter, const struct sample *sample)
{
	struct session *session = &converter->session;
	struct stack_walker *stacks = &session->stacks;
	const struct thread *thread = machine__apply_sample(&session->machine, sample);

	resolver__use(&session->resolver, machine__snapshot(&session->machine, thread));
	stacks->frames.len = converter->addresses.len = 0;
	stacks->end = unwinder__walk(&stacks->unwinder, sample, &stacks->frames);
	return thread;
}

/* Whether the stack had a trampoline that may be newer than the map, which was then read again. */
static bool reload_python_map(struct chain_converter *converter, const struct thread *thread)
{
	struct session *session = &converter->session;
	struct dso *jit = thread->space->jit;

	if (!jit || !dso__is_python_map(jit) || hashmap__get(&converter->reloaded, (uintptr_t)jit))
		return false;
	vec__for_each(frame, &session->stacks.frames) {
		const struct location *location = locations__get(&session->locations, *frame);

		if (location->dso != jit || location->name)
			continue;
		hashmap__set(&converter->reloaded, (uintptr_t)jit, true);
		python_map__reload(jit, &session->machine.dsos.context);
		collect_garbage(converter);
		return true;
	}
	return false;
}

static enum chain_end chain_end_of(enum stack_end end)
{
	return end == STACK_WHOLE	   ? CHAIN_WHOLE :
	       end == STACK_COPY_TOO_SMALL ? CHAIN_COPY_TOO_SMALL :
	       end == STACK_UNTOUCHED_PAGE ? CHAIN_UNTOUCHED_PAGE :
	       end == STACK_RETURN_PROBE   ? CHAIN_RETURN_PROBE :
					     CHAIN_NO_RULE;
}

/* As for a report's note, the stack of a fiber is whole without reaching main(). */
static enum chain_end unwind(struct chain_converter *converter, const struct sample *sample)
{
	struct session *session = &converter->session;
	const struct thread *thread = walk(converter, sample);

	if (reload_python_map(converter, thread))
		thread = walk(converter, sample);

	u64 whole = session->quality.stacks[STACK_WHOLE][RUNTIME_C];

	quality__add_stack(&session->quality, &session->stacks, thread);
	return session->quality.stacks[STACK_WHOLE][RUNTIME_C] > whole ?
		       CHAIN_WHOLE :
		       chain_end_of(session->stacks.end);
}

static void convert_sample(struct chain_converter *converter, const struct record *record,
			   const struct sample *sample, const struct event *written)
{
	struct user_chain chain = { &converter->addresses, CHAIN_WHOLE };

	converter->addresses.len = 0;
	if (sample__take_user_frames(sample, &converter->addresses))
		chain.end = CHAIN_NO_RULE;
	else if (sample->user_registers.left)
		chain.end = unwind(converter, sample);
	sample__encode_with_chain(sample, record, written, &chain, &converter->out);
	if (converter->addresses.len)
		converter->ends[chain.end]++;
}

/* Python buffers that file, so the trampolines are not in it while they run. */
static void warn_of_jitdump(struct chain_converter *converter, const struct mmap_record *mmap)
{
	struct machine *machine = &converter->session.machine;

	if (converter->warned_of_jitdump || machine__kind_of_mapping(mmap) != DSO_JITDUMP ||
	    runtime__of_process(threads__get(&machine->threads, mmap->pid, mmap->tid)->space,
				&machine->dsos.context) != RUNTIME_PYTHON)
		return;
	converter->warned_of_jitdump = true;
	log__warn(
		"stacks may end or skip a frame at the trampolines of Python's -X perf_jit; use -X perf, or --call-graph dwarf");
}

/* A build may overwrite a short-lived program before its first sample is unwound. */
static void apply_mapping(struct chain_converter *converter, const struct mmap_record *mmap)
{
	struct machine *machine = &converter->session.machine;
	u32 known = machine->dsos.count;

	machine->now = mmap->time;

	struct dso *dso = machine__map(machine, mmap);

	if (dso->index >= known && dso->binary && mmap->time && !file__is_packaged(mmap->path) &&
	    converter->copied + dso->binary->bytes.left <= COPY_BUDGET) {
		converter->copied += dso->binary->bytes.left;
		elf_file__copy_to_memory(dso->binary);
	}
	warn_of_jitdump(converter, mmap);
}

/* The tasks are synthesized again for each file, as they are by then. That is not applied. */
static void apply(struct chain_converter *converter, const struct record *record)
{
	struct mmap_record mmap;

	if ((!record->time && converter->has_initial_state) ||
	    cpumode__is_guest(record->misc & PERF_RECORD_MISC_CPUMODE_MASK))
		return;
	if (record->type == PERF_RECORD_COMM || record->type == PERF_RECORD_FORK ||
	    record->type == PERF_RECORD_EXIT)
		machine__apply(&converter->session.machine, record);
	else if ((record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
		 mmap_record__decode(record, &mmap) && !mmap.in_kernel)
		apply_mapping(converter, &mmap);
}

static void convert_record(struct chain_converter *converter, const struct record *record)
{
	const size_t header = sizeof(struct perf_event_header);
	const struct event *written =
		record->event ? converter->written.all.items[record->event->index] : NULL;
	struct sample sample;

	if (record->type == PERF_RECORD_SAMPLE && written && event__has_unwound_chains(written) &&
	    sample__decode(record, &sample)) {
		convert_sample(converter, record, &sample, written);
		return;
	}
	apply(converter, record);
	buf__add(&converter->out, record->body.next - header, header + record->body.left);
}

void chain_converter__convert(struct chain_converter *converter)
{
	struct source *source = converter->source;
	struct cursor input = cursor__of(source->batch.data, source->batch.len);
	struct order order = {};
	AUTO_MERGE struct merge merge = {};
	struct record record;

	mapped_files__set_batch(&converter->mapped_files, input);
	hashmap__free(&converter->reloaded);
	converter->out.len = 0;
	order__set(&order, input, source__events(source));
	merge__start(&merge, &order, source__events(source));
	while (merge__next(&merge, &record))
		convert_record(converter, &record);
	vec__free(&order.runs);
	converter->has_initial_state = true;
	machine__retire(&converter->session.machine);
	if (clock__now() >= converter->last_gc + GC_INTERVAL)
		collect_garbage(converter);
	source->batch.len = 0;
	buf__add(&source->batch, converter->out.data, converter->out.len);
	mapped_files__set_batch(&source->mapped_files,
				cursor__of(source->batch.data, source->batch.len));
}

void chain_converter__summarize(const struct chain_converter *converter)
{
	static const char *const causes[CHAIN_END_COUNT] = {
		[CHAIN_COPY_TOO_SMALL] = "deeper than the stack copy",
		[CHAIN_UNTOUCHED_PAGE] = "at a page of the stack that was never touched",
		[CHAIN_NO_RULE] = "with no unwinding tables, or no stack to read",
		[CHAIN_RETURN_PROBE] = "at a uretprobe",
	};
	AUTO_BUF struct buf text = {};
	u64 cut = 0;

	if (!converter->source)
		return;
	for (int end = CHAIN_WHOLE + 1; end < CHAIN_END_COUNT; end++) {
		if (converter->ends[end])
			buf__printf(&text, "%s %" PRIu64 " %s", cut ? ";" : ":",
				    converter->ends[end], causes[end]);
		cut += converter->ends[end];
	}
	log__info("[ kperf record: Unwound %" PRIu64 " stacks, %" PRIu64 " of them cut%s ]",
		  converter->ends[CHAIN_WHOLE] + cut, cut, buf__string(&text));
}

void chain_converter__close(struct chain_converter *converter)
{
	if (!converter->source)
		return;
	session__close(&converter->session);
	mapped_files__free(&converter->mapped_files);
	event_list__free(&converter->written);
	hashmap__free(&converter->reloaded);
	vec__free(&converter->addresses);
	buf__free(&converter->out);
}
