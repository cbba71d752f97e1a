// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/script.h"

#include "data/thread-state.h"
#include "io/log.h"
#include "print/dump.h"
#include "resolve/kernel-symbol.h"
#include "script/branches.h"
#include "script/values.h"

#define COMM_WIDTH 16
#define NARROW_COMM_WIDTH 8
#define SECONDS_WIDTH 5
#define FLAGS_WIDTH 24
#define MAX_FORK_CACHE (32 << 20)
#define MAX_CHUNK_TEXT (2 << 20)
#define GUEST_FIELDS (FIELD_MACHINE_PID | FIELD_VCPU)
/* What may follow the code. */
#define LATE_FIELDS                                                                               \
	(FIELD_IREGS | FIELD_UREGS | BRANCH_LIST_FIELDS | BRANCH_PATH_FIELDS | FIELD_BPF_OUTPUT | \
	 FIELD_INSN | FIELD_INSNLEN | FIELD_PHYS_ADDR | FIELD_DATA_PAGE_SIZE |                    \
	 FIELD_CODE_PAGE_SIZE | FIELD_SRCCODE)
/* These depend on earlier samples, or look at the machine in ways that a worker may not. */
#define SERIAL_FIELDS                                                                \
	(GUEST_FIELDS | FIELD_METRIC | FIELD_ADDR | FIELD_DATA_SRC | FIELD_SRCCODE | \
	 BRANCH_PATH_FIELDS | FIELD_INSN | FIELD_INSNLEN)

static u64 shown_records(const struct script_options *options)
{
	u64 tasks = 1 << PERF_RECORD_COMM | 1 << PERF_RECORD_FORK | 1 << PERF_RECORD_EXIT;

	return (options->mappings ? 1 << PERF_RECORD_MMAP | 1 << PERF_RECORD_MMAP2 : 0) |
	       (options->tasks ? tasks : 0) |
	       (options->switches ? 1 << PERF_RECORD_SWITCH | 1 << PERF_RECORD_SWITCH_CPU_WIDE :
				    0) |
	       options->losses << PERF_RECORD_LOST | options->namespaces << PERF_RECORD_NAMESPACES |
	       options->cgroups << PERF_RECORD_CGROUP | options->bpf << PERF_RECORD_BPF_EVENT |
	       options->text_pokes << PERF_RECORD_TEXT_POKE |
	       (options->bpf || options->text_pokes) << PERF_RECORD_KSYMBOL;
}

static void add_events(struct script *script)
{
	const struct recording *recording = &script->session->recording;
	const struct script_options *options = script->options;
	size_t width = 0;

	vec__for_each(event, &recording->events.all)
		if (!event__is_dummy(*event))
			width = max(width, strlen((*event)->name));
	vec__for_each(event, &recording->events.all) {
		struct event_fields fields =
			field_requests__choose(&options->fields, *event, options->hide_stacks);
		AUTO_BUF struct buf name = {};

		buf__text(&name, (*event)->name);
		vec__push(&script->events,
			  { fields,
			    arena__printf(&script->arena, "%*s: ", (int)width, buf__string(&name)),
			    recording__tracepoint(recording, *event) });
		script->printed_fields |= fields.all;
	}
}

struct error *script__init(struct script *script)
{
	const struct recording *recording = &script->session->recording;
	const struct script_options *options = script->options;

	script->names = (struct address_names){ script->session, &script->session->resolver,
						.shows_kernel_path = options->shows_kernel_path };
	script->code = (struct code_lines){ &script->names, .max_stack = options->max_stack };
	script->instructions.names = &script->names;
	script->sources.locations = &script->session->locations;
	add_events(script);
	TRY(field_requests__check(&options->fields, recording, script->printed_fields));
	if (script->printed_fields & FIELD_TOD &&
	    !feature__read_clock_data(recording->features[FEATURE_CLOCK_DATA], &script->clock))
		return error__new(
			"cannot print 'tod': %s does not tell the time of day. Record with -k.",
			recording->path);
	TRY(options->last_frames ? code_lines__stop_at(&script->code, options->last_frames) : NULL);
	return options->splits_events ?
		       event_files__open(&script->files, recording, options->input) :
		       NULL;
}

static inline void print_comm(const struct script *script, const char *comm, bool is_padded,
			      struct buf *out)
{
	size_t length = strlen(comm), width = is_padded ? COMM_WIDTH : 0;

	if (unlikely(script->options->is_narrow)) {
		width = NARROW_COMM_WIDTH;
		/* It is cut between characters. */
		while (length > width || ((u8)comm[length] & 0xc0) == 0x80)
			length--;
	}
	buf__fill(out, ' ', length > width ? 0 : width - length);
	buf__add(out, comm, length);
	buf__putc(out, ' ');
}

static void print_cpu(const struct script *script, s32 cpu, struct buf *out)
{
	if (unlikely(script->options->is_narrow)) {
		buf__printf(out, "%3d ", cpu);
	} else if (cpu < 0) {
		/* Records other than samples need not have the fields of their event's samples. */
		buf__puts(out, "[---] ");
	} else {
		buf__putc(out, '[');
		buf__decimal(out, cpu, 3, '0');
		buf__puts(out, "] ");
	}
}

/* Synthesized records have no time, and in the order of the file time may go back. */
static void print_relative_time(struct script *script, u64 time)
{
	struct buf *out = &script->out;
	u64 base = time ? script->base_time ?: time : 0;
	bool nanoseconds = script->options->nanoseconds;

	if (time >= base) {
		buf__seconds(out, time - base, SECONDS_WIDTH, nanoseconds);
	} else {
		size_t start = out->len;

		buf__putc(out, ' ');
		buf__seconds(out, base - time, SECONDS_WIDTH - 1, nanoseconds);
		out->data[start + strspn(buf__string(out) + start, " ") - 1] = '-';
	}
	if (time)
		script->base_time = script->options->since_previous ? time : base;
}

static ALWAYS_INLINE void print_task(struct script *script, const struct hit *hit,
				     const struct script_event *event)
{
	const struct script_options *options = script->options;
	const struct sample *sample = &hit->sample;
	struct buf *out = &script->out;
	u64 fields = event->fields.all;

	if (unlikely(fields & GUEST_FIELDS))
		values__print_guest(&script->session->machine.guests, &hit->record, fields, out);
	if (fields & FIELD_COMM)
		print_comm(script, hit__comm(hit), !event->fields.has_stack, out);
	if (fields & FIELD_PID && fields & FIELD_TID) {
		buf__printf(out, "%5d/%-5d ", sample->pid, sample->tid);
	} else if (fields & (FIELD_PID | FIELD_TID)) {
		buf__decimal(out, fields & FIELD_PID ? sample->pid : sample->tid, 5, ' ');
		buf__putc(out, ' ');
	}
	if (fields & FIELD_CPU)
		print_cpu(script, sample->cpu, out);
	if (fields & FIELD_MISC)
		values__print_mode(&hit->record, out);
	if (fields & FIELD_TOD)
		values__print_date(clock_data__to_wall(&script->clock, sample->time),
				   options->nanoseconds, out);
	if (!(fields & FIELD_TIME))
		return;
	if (unlikely(options->since_first || options->since_previous))
		print_relative_time(script, sample->time);
	else
		buf__seconds(out, sample->time, SECONDS_WIDTH, options->nanoseconds);
	buf__puts(out, ": ");
}

static void print_instruction(struct script *script, const struct hit *hit, u64 fields)
{
	struct decoded code = instructions__at(
		&script->instructions, address_names__locate_ip(&script->names, &hit->sample));

	if (fields & FIELD_INSNLEN)
		buf__printf(&script->out, " ilen: %d", code.size);
	if (fields & FIELD_INSN && code.size) {
		buf__putc(&script->out, ' ');
		decoded__print_bytes(&code, &script->out);
	}
}

static void print_late_fields(struct script *script, const struct hit *hit, u64 fields)
{
	const struct sample *sample = &hit->sample;
	struct buf *out = &script->out;

	if (fields & (FIELD_IREGS | FIELD_UREGS))
		values__print_registers(recording__arch(&script->session->recording), sample,
					fields, out);
	if (fields & BRANCH_LIST_FIELDS)
		branches__print_list(&script->names, sample, fields, out);
	values__print_bpf_output(sample, fields, out);
	if (fields & (FIELD_INSN | FIELD_INSNLEN))
		print_instruction(script, hit, fields);
	if (fields & BRANCH_PATH_FIELDS)
		branches__print_path((struct branch_path){ &script->instructions, &script->sources,
							   fields, script->options->max_blocks,
							   out },
				     sample);
	values__print_pages(sample, fields, out);
	buf__putc(out, '\n');
	if (fields & FIELD_SRCCODE)
		source_lines__print(&script->sources, sample->tid, hit->location, out);
}

/* The flags are blank, and callindent, synth and ipc are empty, unless a trace is decoded. */
static void print_sample(struct script *script, const struct hit *hit,
			 const struct script_event *event)
{
	struct buf *out = &script->out;
	u64 fields = event->fields.all;
	size_t start = out->len;

	if (script->options->as_rows) {
		struct row_options options = { script->options->hide_stacks, fields & FIELD_SRCLINE,
					       script->options->max_stack };

		sample_rows__print(&script->rows, script->session, options, hit, out);
		return;
	}
	print_task(script, hit, event);
	if (unlikely(fields & FIELD_METRIC))
		sample_metrics__add(&script->metrics, hit, buf__string(out) + start,
				    out->len - start);
	if (fields & FIELD_PERIOD) {
		buf__decimal(out, (s64)hit->sample.period, 10, ' ');
		buf__putc(out, ' ');
	}
	if (fields & FIELD_EVENT)
		buf__puts(out, event->label);
	if (fields & FIELD_STATE)
		buf__printf(out, "%-8s ", thread_state__name(sample__thread_state(&hit->sample)));
	if (fields & FIELD_FLAGS)
		buf__fill(out, ' ', FLAGS_WIDTH);
	if (fields & FIELD_TRACE && event->tracepoint)
		tracing__print(script->tracing ?: script->session->recording.tracing,
			       event->tracepoint, hit->sample.raw, out);
	if (fields & ACCESS_FIELDS)
		values__print_access(&script->names, &hit->sample, fields, out);
	if (event->fields.has_stack)
		code_lines__print_stack(&script->code, hit, event->fields.of_code, out);
	else if (event->fields.of_code)
		code_lines__print_own(&script->code, hit, event->fields.of_code, out);
	if (unlikely(fields & LATE_FIELDS))
		print_late_fields(script, hit, fields);
	else
		buf__putc(out, '\n');
}

static void print_record(struct script *script, const struct hit *hit)
{
	const struct record *record = &hit->record;

	if (record->type == RECORD_FINISHED_ROUND && script->options->rounds)
		dump__describe(script->session, record, &script->out);
	if (record->type >= RECORD_ATTR || !(shown_records(script->options) >> record->type & 1))
		return;

	struct hit shown = *hit;

	/* perf prints the trailer's task, which is 0 in a synthesized record. */
	if (record->event && record->event->attr.sample_id_all)
		sample__decode_trailer(record, &shown.sample);
	print_task(script, &shown, &script->events.items[record->event ? record->event->index : 0]);
	dump__describe(script->session, record, &script->out);
}

static struct error *move_to_file(struct script *script, const struct event *event, size_t start)
{
	return script->options->splits_events ?
		       event_files__take(&script->files, event, &script->out, start) :
		       NULL;
}

/* @next is the record that follows, or NULL. */
static struct error *print_due_metrics(struct script *script, const struct hit *next)
{
	const struct event *member = sample_metrics__due(&script->metrics, next);
	size_t start = script->out.len;

	if (!member)
		return NULL;
	sample_metrics__print(&script->metrics, &script->out);
	return move_to_file(script, member, start);
}

static struct error *print_hit(struct script *script, const struct hit *hit)
{
	if (unlikely(script->printed_fields & FIELD_METRIC))
		TRY(print_due_metrics(script, hit));
	if (unlikely(script->options->dumps))
		dump__record(script->session, hit, &script->out);
	if (unlikely(hit->record.type != PERF_RECORD_SAMPLE)) {
		print_record(script, hit);
		return NULL;
	}

	const struct event *event = hit->sample.event;
	size_t start = script->out.len;

	if (unlikely(script->events.items[event->index].fields.is_hidden))
		return NULL;
	print_sample(script, hit, &script->events.items[event->index]);
	if (unlikely(script->options->splits_events))
		script->files.by_event.items[event->index]->samples++;
	return move_to_file(script, event, start);
}

static struct error *handle_hit(void *state, const struct hit *hit)
{
	struct script *script = state;

	if (hit->sample.pid == script->hidden_pid && script->hidden_pid)
		return NULL;
	if (script->hits == script->max_hits && script->max_hits)
		return NULL;
	script->hits++;
	TRY(print_hit(script, hit));
	if (script->out.len < script->flush_size)
		return NULL;
	return script->flush ?
		       script->flush(script->output, &script->out) :
		       async_writer__send_early(script->writer, script->first_part + hit->chunk,
						&script->out);
}

static void forget_frames(void *state)
{
	struct script *script = state;

	code_lines__forget(&script->code);
	sample_rows__free(&script->rows);
	vec__free(&script->instructions.by_location);
}

static void *fork_script(void *state, struct stack_walker *stacks)
{
	struct script *script = state, *fork = xmalloc(sizeof(*fork));
	struct tracing *tracing = script->session->recording.tracing;

	/* The writer keeps its error for the next part. */
	if (script->out.len)
		error__free(async_writer__send(script->writer, &script->out));
	if (!script->fork_count++)
		script->first_part = async_writer__resume(script->writer);
	*fork = (struct script){ script->session,
				 script->options,
				 .flush_size = MAX_CHUNK_TEXT,
				 .writer = script->writer,
				 .printed_fields = script->printed_fields,
				 .events = script->events,
				 .clock = script->clock,
				 .names = script->names,
				 .code = { &fork->names, .max_stack = script->code.max_stack },
				 .tracing = tracing ? tracing__fork(tracing) : NULL,
				 .first_part = script->first_part };
	fork->names.resolver = stacks->unwinder.resolver;
	if (tracing)
		tracing__set_resolver(fork->tracing, kernel_symbol__resolve, fork->names.resolver);
	return fork;
}

static struct error *send_chunk(void *state, u64 number, bool has_failed)
{
	struct script *fork = state;

	/* Each fork has the text of the locations that it has met. */
	if (arena__size(&fork->code.texts) + arena__size(&fork->rows.arena) > MAX_FORK_CACHE)
		forget_frames(fork);
	return async_writer__send_part(fork->writer, fork->first_part + number, &fork->out,
				       has_failed);
}

static void join_scripts(void *state, void *const *forks, size_t count)
{
	struct script *script = state;

	for (size_t i = 0; i < count; i++) {
		struct script *fork = forks[i];

		script->hits += fork->hits;
		fork->events.items = NULL;
		tracing__free(fork->tracing);
		script__free(fork);
		free(fork);
	}
	script->fork_count = 0;
}

/* Without stacks, most samples have an address of their own. */
static enum hit_location choose_location(const struct script *script)
{
	vec__for_each(event, &script->events)
		if (!event->fields.is_hidden &&
		    (event->fields.has_stack ||
		     (event->fields.of_code & (FIELD_SYM | FIELD_SRCLINE | FIELD_DSOFF)) !=
			     FIELD_SYM))
			return OWN_LOCATION;
	return script->options->as_rows ? OWN_LOCATION : FUNCTION_LOCATION;
}

static bool can_fork(const struct script *script)
{
	const struct script_options *options = script->options;

	return script->writer && !script->handlers->records &&
	       (options->as_rows || !(script->printed_fields & SERIAL_FIELDS)) &&
	       !options->since_first && !options->since_previous && !options->splits_events &&
	       !options->last_frames;
}

struct consumer script__consumer(struct script *script)
{
	const struct script_options *options = script->options;
	u64 records = shown_records(options) | (u64)options->rounds << 63;
	/* The sample's own source is a caller's only under --hide. */
	u64 line_fields =
		FIELD_SRCLINE | (script->session->stacks.hidden.is_active ? FIELD_SRCCODE : 0);

	script->forks = (struct consumer_forks){ fork_script, send_chunk, join_scripts,
						 choose_location(script) };
	script->handlers[0] = (struct handler){ ANY_SAMPLE, handle_hit,
						.records = options->dumps ? UINT64_MAX : records };
	return (struct consumer){ script, script->handlers,
				  (script->printed_fields & line_fields ? NEEDS_LINES : 0) |
					  (script->printed_fields & FIELD_SYM ? NEEDS_SYMBOLS : 0) |
					  (options->hide_stacks ? 0 : NEEDS_STACKS),
				  .forget_ids = forget_frames,
				  .forks = can_fork(script) ? &script->forks : NULL };
}

struct error *script__finish(struct script *script)
{
	if (script->options->last_frames && !script->code.has_stopped)
		log__warn("--stop-bt '%s' matched no frame", script->options->last_frames);
	TRY(print_due_metrics(script, NULL));
	return event_files__finish(&script->files);
}

void script__free(struct script *script)
{
	vec__free(&script->events);
	code_lines__free(&script->code);
	instructions__free(&script->instructions);
	source_lines__free(&script->sources);
	sample_metrics__free(&script->metrics);
	sample_rows__free(&script->rows);
	event_files__close(&script->files);
	arena__free(&script->arena);
	buf__free(&script->out);
}
