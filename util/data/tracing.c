// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/tracing.h"

#include <traceevent/event-parse.h>
#include <unistd.h>

#include "base/contain.h"
#include "base/text.h"
#include "data/probe-field.h"
#include "data/probe-format.h"
#include "data/tracing-formats.h"

#define MAGIC "\027\010Dtracing"
#define VERSION "0.6"
#define BIG_ENDIAN_HOST (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct tracing {
	struct tep_handle *tep;
	struct trace_seq text;
	struct fenced copy; /* of the record in hand */
	tracing_resolver *resolver;
	void *context;
};

struct tracepoint {
	struct tep_event event;
};

static void add_text(struct buf *out, const char *text)
{
	buf__u64(out, strlen(text));
	buf__puts(out, text);
}

static void add_name(struct buf *out, const char *name)
{
	buf__add(out, name, strlen(name) + 1);
}

static void add_system(const struct tracing_source *source, const char *system, struct buf *out)
{
	AUTO_ARENA struct arena arena = {};
	u32 count = 0;

	vec__for_each(tracepoint, &source->tracepoints)
		count += streq(tracepoint->system, system);
	buf__u32(out, count);
	vec__for_each(tracepoint, &source->tracepoints)
		if (streq(tracepoint->system, system))
			add_text(out, probe_fields__rewrite(tracepoint->format, false, &arena));
}

void tracing__encode(const struct tracing_source *source, struct buf *out)
{
	AUTO_VEC string_vec systems = {};

	vec__for_each(tracepoint, &source->tracepoints) {
		bool known = streq(tracepoint->system, "ftrace");

		vec__for_each(system, &systems)
			known |= streq(*system, tracepoint->system);
		if (!known)
			vec__push(&systems, tracepoint->system);
	}
	add_name(out, MAGIC VERSION);
	buf__putc(out, BIG_ENDIAN_HOST);
	buf__putc(out, sizeof(long));
	buf__u32(out, getpagesize());
	add_name(out, "header_page");
	add_text(out, source->header_page);
	add_name(out, "header_event");
	add_text(out, source->header_event);
	add_system(source, "ftrace", out);
	buf__u32(out, systems.len);
	vec__for_each(system, &systems) {
		add_name(out, *system);
		add_system(source, *system, out);
	}
	buf__u32(out, 0); /* kallsyms, which the build-id cache holds instead */
	buf__u32(out, strlen(source->printk_formats));
	buf__puts(out, source->printk_formats);
	buf__u64(out, 0); /* the names of tasks, which COMM records give instead */
}

/* A line is: 0xADDRESS : "TEXT". libtraceevent's own parser reads past the end of a damaged one. */
static void parse_strings(struct tep_handle *tep, struct cursor strings)
{
	AUTO_FREE char *text = xstrndup((const char *)strings.next, strings.left);

	for (char *rest = text, *line; (line = text__next_line(&rest));) {
		const char *string;
		u64 address = strtoull(line, &line, 16);

		if (!skip_prefix(line, " : \"", &string) || !ends_with(string, "\""))
			continue;

		/* It looks for a final \n without checking the length, so a short text gets one. */
		int length = (int)strlen(string) - 1;
		AUTO_FREE char *quoted =
			xasprintf("\"%.*s%s\"", length, string, length < 2 ? "\\n" : "");

		tep_register_print_string(tep, quoted, address);
	}
}

struct error *tracing__parse(struct cursor data, struct tracing **result)
{
	const char *magic = cursor__string(&data);

	if (!magic || !starts_with(magic, MAGIC))
		return error__new("the tracepoint formats are damaged: their signature is missing");

	struct tracing *tracing = xcalloc(1, sizeof(*tracing));
	bool big_endian = cursor__u8(&data);

	tracing->tep = tep_alloc();
	if (!tracing->tep)
		out_of_memory();
	trace_seq_init(&tracing->text);
	tep_set_loglevel(TEP_LOG_NONE);
	data.swap = big_endian != BIG_ENDIAN_HOST;
	tep_set_file_bigendian(tracing->tep, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tracing->tep, BIG_ENDIAN_HOST ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tracing->tep, cursor__u8(&data) == 4 ? 4 : 8);
	cursor__u32(&data);
	for (int header = 0; header < 2; header++) {
		cursor__string(&data);
		cursor__bytes(&data, cursor__u64(&data));
	}

	struct error *err = tracing_formats__read(tracing->tep, &data);

	if (err) {
		tracing__free(tracing);
		return err;
	}
	cursor__bytes(&data, cursor__u32(&data));

	struct cursor strings = cursor__take(&data, cursor__u32(&data));

	if (strings.left)
		parse_strings(tracing->tep, strings);
	*result = tracing;
	return NULL;
}

static char *resolve(void *context, unsigned long long *address, char **module)
{
	const struct tracing *tracing = context;
	u64 start = *address;
	const char *name = tracing->resolver(tracing->context, &start);

	*address = start;
	*module = NULL;
	return (char *)name;
}

void tracing__set_resolver(struct tracing *tracing, tracing_resolver *resolver, void *context)
{
	tracing->resolver = resolver;
	tracing->context = context;
	tep_set_function_resolver(tracing->tep, resolve, tracing);
}

void tracing__free(struct tracing *tracing)
{
	if (!tracing)
		return;
	trace_seq_destroy(&tracing->text);
	tep_free(tracing->tep);
	fenced__free(&tracing->copy);
	free(tracing);
}

const struct tracepoint *tracing__find(const struct tracing *tracing, u64 id)
{
	if (!tracing || id > INT32_MAX)
		return NULL;
	return (const struct tracepoint *)tep_find_event(tracing->tep, (int)id);
}

char *tracepoint__name(const struct tracepoint *tracepoint)
{
	return xasprintf("%s:%s", tracepoint->event.system, tracepoint->event.name);
}

void tracepoint__field_names(const struct tracepoint *tracepoint, string_vec *names)
{
	for (struct tep_format_field *field = tracepoint->event.format.fields; field;
	     field = field->next)
		if (*field->alias)
			vec__push(names, field->alias);
}

/* libtraceevent trusts the offsets in a format and in a record, so they are checked here. */
static bool holds_fields(struct cursor raw, const struct tep_format_field *field)
{
	for (; field; field = field->next) {
		struct cursor bytes = cursor__slice(raw, field->offset, field->size);

		if (bytes.overrun)
			return false;
		if (!(field->flags & TEP_FIELD_IS_DYNAMIC))
			continue;

		u32 place = cursor__u32(&bytes);
		u64 base =
			field->flags & TEP_FIELD_IS_RELATIVE ? (u64)field->offset + field->size : 0;

		if (cursor__slice(raw, base + (place & 0xffff), place >> 16).overrun)
			return false;
	}
	return true;
}

/* Returns a terminated copy of the record, with the event's own id in it, or NULL. */
static void *prepare(struct tracing *tracing, const struct tep_event *event, struct cursor raw)
{
	u16 id = raw.swap ? __builtin_bswap16(event->id) : event->id;

	if (raw.left < sizeof(id) || raw.left > UINT16_MAX ||
	    !holds_fields(raw, event->format.common_fields) ||
	    !holds_fields(raw, event->format.fields))
		return NULL;
	trace_seq_reset(&tracing->text);

	size_t size = ALIGN_UP(raw.left, 8) + 8;
	char *copy = memcpy(fenced__get(&tracing->copy, size), raw.next, raw.left);

	memset(copy + raw.left, 0, size - raw.left);
	return memcpy(copy, &id, sizeof(id));
}

struct printing {
	struct tracing *tracing;
	struct tep_event *event;
	struct tep_format_field *field; /* NULL for all */
	struct tep_record record;
};

static void print(void *context)
{
	struct printing *job = context;
	struct trace_seq *text = &job->tracing->text;

	if (job->field)
		tep_print_field_content(text, job->record.data, job->record.size, job->field);
	else if (job->event->flags & TEP_EVENT_FL_FAILED)
		tep_print_fields(text, job->record.data, job->record.size, job->event);
	else
		tep_print_event(job->tracing->tep, text, &job->record, "%s", TEP_PRINT_INFO);
}

/* A print format is a program, which may index and divide by whatever the record holds. */
static void add_printed(struct printing job, struct cursor raw, struct buf *out)
{
	const struct trace_seq *text = &job.tracing->text;

	if (!job.tracing->copy.start)
		contain__catch_faults();
	job.record = (struct tep_record){ .data = prepare(job.tracing, job.event, raw),
					  .size = (int)raw.left };
	if (!job.record.data || !contain__run(print, &job)) {
		buf__puts(out, job.record.data ? "[cannot be printed by its format]" :
						 "[too short for its format]");
		return;
	}

	size_t length = text->len;

	while (length && text->buffer[length - 1] == '\n')
		length--;
	buf__escape(out, text->buffer, length);
}

void tracing__print(struct tracing *tracing, const struct tracepoint *tracepoint, struct cursor raw,
		    struct buf *out)
{
	struct tep_event *event = (struct tep_event *)&tracepoint->event;

	if (!probe_format__print(event, &(struct probe_printer){ raw, tracing->resolver,
								 tracing->context, .out = out }))
		add_printed((struct printing){ tracing, .event = event }, raw, out);
}

bool tracing__print_field(struct tracing *tracing, const struct tracepoint *tracepoint,
			  const char *name, struct cursor raw, struct buf *out)
{
	struct tep_event *event = (struct tep_event *)&tracepoint->event;
	struct tep_format_field *field = event->format.fields;

	while (field && !streq(field->alias, name))
		field = field->next;
	field = field ?: tep_find_any_field(event, name);
	if (field &&
	    !probe_format__print(event, &(struct probe_printer){ raw, tracing->resolver,
								 tracing->context, out, field }))
		add_printed((struct printing){ tracing, event, .field = field }, raw, out);
	return field;
}
