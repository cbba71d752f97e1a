// SPDX-License-Identifier: GPL-2.0-or-later
#include "print/script.h"

#include "base/suggest.h"
#include "base/text.h"
#include "data/thread-state.h"
#include "print/dump.h"
#include "resolve/source.h"

#define ADDRESS_WIDTH 16
#define COPY_STEP 64
#define USUAL_CODE_FIELDS (FIELD_IP | FIELD_SYM | FIELD_SYMOFF | FIELD_DSO)
#define CODE_FIELDS (USUAL_CODE_FIELDS | FIELD_SRCLINE)

/* In the order of the bits. */
static const char *const field_names[] = { "comm",  "pid",     "tid",  "cpu",  "time", "period",
					   "event", "trace",   "addr", "ip",   "sym",  "symoff",
					   "dso",   "srcline", "misc", "state" };

static struct error *find_field(const char *name, u32 *field)
{
	struct suggestions near = { .typed = name };

	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++) {
		*field = 1U << i;
		if (streq(name, field_names[i]))
			return suggestions__offer(&near, "", NULL);
		suggestions__consider(&near, field_names[i]);
	}

	struct error *err = suggestions__offer(&near, "", error__usage("unknown field '%s'", name));

	error__append(err, "\nThe fields are:");
	for (size_t i = 0; i < ARRAY_SIZE(field_names); i++)
		error__append(err, " %s", field_names[i]);
	return err;
}

struct error *script__parse_fields(void *value, const char *list)
{
	struct script_options *options = value;
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, list, &names);
	if (!names.len)
		return error__usage("-F names no field");
	vec__for_each(name, &names) {
		bool removes = **name == '-', relative = removes || **name == '+';
		u32 field;

		TRY(find_field(*name + relative, &field));
		options->replace_fields |= !relative;
		options->added = removes ? options->added & ~field : options->added | field;
		options->removed = removes ? options->removed | field : options->removed & ~field;
	}
	return NULL;
}

static u32 choose_fields(const struct script_options *options, const struct event *event,
			 bool stack)
{
	u32 fields = FIELD_COMM | FIELD_TID | FIELD_CPU | FIELD_TIME | FIELD_EVENT;

	if (event->attr.type == PERF_TYPE_TRACEPOINT)
		fields |= FIELD_TRACE | (stack ? USUAL_CODE_FIELDS : 0);
	else
		fields |= FIELD_PERIOD | USUAL_CODE_FIELDS;
	fields = ((options->replace_fields ? 0 : fields) | options->added) & ~options->removed;
	if (!event__has(event, PERF_SAMPLE_TID))
		fields &= ~(FIELD_COMM | FIELD_PID | FIELD_TID);
	if (!event__has(event, PERF_SAMPLE_IP) && !stack)
		fields &= ~CODE_FIELDS;
	if (!event__has(event, PERF_SAMPLE_CPU))
		fields &= ~FIELD_CPU;
	if (!event__has(event, PERF_SAMPLE_TIME))
		fields &= ~FIELD_TIME;
	if (!event__has(event, PERF_SAMPLE_ADDR))
		fields &= ~FIELD_ADDR;
	if (!event__has_states(event))
		fields &= ~FIELD_STATE;
	return fields;
}

/* @printed has the fields that at least one event will show. */
static struct error *check_fields(const struct script *script, u32 printed)
{
	u32 missing = script->options->added & ~printed;

	if (missing)
		return error__new("cannot print '%s': no event of %s recorded it%s",
				  field_names[__builtin_ctz(missing)],
				  script->session->recording.path,
				  missing & FIELD_CPU	? ". Record with -R, -a or -C." :
				  missing & FIELD_STATE ? ". Record with --wall or --off-cpu." :
							  "");
	if (script->options->added & FIELD_SYMOFF && !(printed & FIELD_SYM))
		return error__usage("the field 'symoff' needs 'sym'");
	return NULL;
}

static u64 wanted_records(const struct script_options *options)
{
	return (options->mappings ? 1 << PERF_RECORD_MMAP | 1 << PERF_RECORD_MMAP2 : 0) |
	       (options->tasks ?
			1 << PERF_RECORD_COMM | 1 << PERF_RECORD_FORK | 1 << PERF_RECORD_EXIT :
			0) |
	       (options->switches ? 1 << PERF_RECORD_SWITCH | 1 << PERF_RECORD_SWITCH_CPU_WIDE :
				    0) |
	       (options->losses ? 1 << PERF_RECORD_LOST : 0);
}

struct error *script__init(struct script *script)
{
	const struct event_list *events = &script->session->recording.events;
	size_t width = 0;
	u32 printed = 0;

	vec__for_each(event, &events->all)
		if (!event__is_dummy(*event))
			width = max(width, strlen((*event)->name));
	vec__for_each(event, &events->all) {
		bool stack = event__has_stack(*event) && !script->options->hide_stacks;
		u32 fields = choose_fields(script->options, *event, stack);
		AUTO_BUF struct buf name = {};

		buf__text(&name, (*event)->name);
		vec__push(&script->events,
			  { fields, stack && fields & CODE_FIELDS,
			    arena__printf(&script->arena, "%*s: ", (int)width, buf__string(&name)),
			    recording__tracepoint(&script->session->recording, *event) });
		printed |= fields;
	}
	script->has_lines = printed & FIELD_SRCLINE;
	return check_fields(script, printed);
}

static void describe_code(struct script *script, u32 id, u32 fields, struct script_frame *frame)
{
	const struct location *location = locations__resolve(&script->session->locations, id);
	AUTO_BUF struct buf line = {};

	buf__putc(&line, '\t');
	if (fields & FIELD_IP)
		buf__hex(&line, location->address, ADDRESS_WIDTH);
	if (fields & FIELD_SYM) {
		buf__putc(&line, ' ');
		buf__puts(&line, location->name ?: "[unknown]");
	}
	if (fields & FIELD_SYM && fields & FIELD_SYMOFF && location->name) {
		buf__puts(&line, "+0x");
		buf__hex(&line, location->offset, 0);
	}
	if (fields & FIELD_DSO && !location->is_inlined) {
		buf__puts(&line, " (");
		buf__text(&line, location->dso->key.path);
		buf__putc(&line, ')');
	}
	if (fields & FIELD_SRCLINE && location->dso->kind != DSO_UNKNOWN) {
		buf__puts(&line, "\n  ");
		locations__describe_source(&script->session->locations, id, &line);
	}
	buf__puts(&line, location->is_inlined ? " (inlined)\n" : "\n");

	char *padded = arena__alloc(&script->frame_texts, line.len + COPY_STEP);

	*frame = (struct script_frame){ memcpy(padded, line.data, line.len), line.len, fields };
}

static inline const struct script_frame *frame_of(struct script *script, u32 id, u32 fields)
{
	if (unlikely(id >= script->frames.len))
		vec__resize(&script->frames, id + 1ULL);

	struct script_frame *frame = &script->frames.items[id];

	if (unlikely(frame->fields != fields))
		describe_code(script, id, fields, frame);
	return frame;
}

static void print_misc(struct buf *out, const struct record *record)
{
	unsigned int cpumode = record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_switch =
		record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
	size_t start = out->len;

	if (cpumode && cpumode <= PERF_RECORD_MISC_GUEST_USER)
		buf__putc(out, "KUHGg"[cpumode - 1]);
	/* This misc bit is MMAP_DATA, COMM_EXEC or SWITCH_OUT, depending on the record type. */
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC && record->type != PERF_RECORD_SAMPLE)
		buf__putc(out, is_switch ? 'S' : record->type == PERF_RECORD_COMM ? 'E' : 'M');
	if (is_switch && record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
		buf__putc(out, 'p');
	buf__fill(out, ' ', 6 - (out->len - start));
}

static void print_task(struct script *script, const struct hit *hit,
		       const struct script_event *event)
{
	const struct sample *sample = &hit->sample;
	struct buf *out = &script->out;

	if (event->fields & FIELD_COMM) {
		const char *comm = hit__comm(hit);
		size_t length = strlen(comm);

		buf__fill(out, ' ', event->stack || length > 16 ? 0 : 16 - length);
		buf__add(out, comm, length);
		buf__putc(out, ' ');
	}
	if (event->fields & FIELD_PID && event->fields & FIELD_TID) {
		buf__printf(out, "%5d/%-5d ", sample->pid, sample->tid);
	} else if (event->fields & (FIELD_PID | FIELD_TID)) {
		buf__decimal(out, event->fields & FIELD_PID ? sample->pid : sample->tid, 5, ' ');
		buf__putc(out, ' ');
	}
	/* Records other than samples need not have the fields that their event's samples have. */
	if (event->fields & FIELD_CPU && sample->cpu < 0) {
		buf__puts(out, "[---] ");
	} else if (event->fields & FIELD_CPU) {
		buf__putc(out, '[');
		buf__decimal(out, sample->cpu, 3, '0');
		buf__puts(out, "] ");
	}
	if (event->fields & FIELD_MISC)
		print_misc(out, &hit->record);
	if (event->fields & FIELD_TIME) {
		buf__seconds(out, sample->time, 5, script->options->nanoseconds);
		buf__puts(out, ": ");
	}
}

/* Fixed-size memcpy() is faster than an exact one, and each line is padded for it. */
static inline void add_frame(struct buf *out, const struct script_frame *frame)
{
	char *to = buf__reserve(out, frame->size + COPY_STEP);

	for (size_t done = 0; done < frame->size; done += COPY_STEP)
		memcpy(to + done, frame->line + done, COPY_STEP);
	out->len += frame->size;
}

static void print_stack(struct script *script, const struct hit *hit, u32 fields)
{
	const u32_vec *stack = hit__stack(hit);
	size_t depth = min(stack->len, script->options->max_stack);

	buf__putc(&script->out, '\n');
	for (size_t i = 0; i < depth; i++)
		add_frame(&script->out, frame_of(script, stack->items[i], fields));
	buf__putc(&script->out, '\n');
}

/* Outside a stack the address is the runtime ip, so only the rest of the line is reused. */
static void print_code(struct script *script, const struct hit *hit, u32 fields)
{
	const struct script_frame *frame = frame_of(script, hit->location, fields);
	size_t skipped = 1;

	if (fields & FIELD_IP) {
		buf__putc(&script->out, ' ');
		buf__hex(&script->out, hit->sample.ip, ADDRESS_WIDTH);
		skipped += ADDRESS_WIDTH;
	}
	buf__add(&script->out, frame->line + skipped, frame->size - skipped);
}

static void print_hit(struct script *script, const struct hit *hit)
{
	const struct event *own =
		hit->record.type == PERF_RECORD_SAMPLE ? hit->sample.event : hit->record.event;
	const struct script_event *event = &script->events.items[own ? own->index : 0];
	struct buf *out = &script->out;

	print_task(script, hit, event);
	if (unlikely(hit->record.type != PERF_RECORD_SAMPLE)) {
		dump__describe(&hit->record, out);
		return;
	}
	if (event->fields & FIELD_PERIOD) {
		buf__decimal(out, (s64)hit->sample.period, 10, ' ');
		buf__putc(out, ' ');
	}
	if (event->fields & FIELD_EVENT)
		buf__puts(out, event->label);
	if (event->fields & FIELD_STATE)
		buf__printf(out, "%-8s ", thread_state__name(sample__thread_state(&hit->sample)));
	if (event->fields & FIELD_TRACE && event->tracepoint)
		tracing__print(script->session->recording.tracing, event->tracepoint,
			       hit->sample.raw, out);
	if (event->fields & FIELD_ADDR)
		buf__hex(out, hit->sample.address, ADDRESS_WIDTH);
	if (event->stack)
		print_stack(script, hit, event->fields & CODE_FIELDS);
	else if (event->fields & CODE_FIELDS)
		print_code(script, hit, event->fields & CODE_FIELDS);
	else
		buf__putc(out, '\n');
}

static struct error *handle_hit(void *state, const struct hit *hit)
{
	struct script *script = state;

	if (hit->sample.pid == script->hidden_pid && script->hidden_pid)
		return NULL;
	if (script->hits == script->max_hits && script->max_hits)
		return NULL;
	script->hits++;
	print_hit(script, hit);
	return script->out.len >= script->flush_size ? script->flush(script->output, &script->out) :
						       NULL;
}

static void forget_frames(void *state)
{
	struct script *script = state;

	vec__free(&script->frames);
	arena__free(&script->frame_texts);
}

struct consumer script__consumer(struct script *script)
{
	script->handlers[0] = (struct handler){ ANY_SAMPLE, handle_hit,
						.records = wanted_records(script->options) };
	return (struct consumer){ script, script->handlers, script->has_lines ? NEEDS_LINES : 0,
				  .forget_ids = forget_frames };
}

void script__free(struct script *script)
{
	vec__free(&script->events);
	forget_frames(script);
	arena__free(&script->arena);
	buf__free(&script->out);
}
