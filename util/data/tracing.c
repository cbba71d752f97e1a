// SPDX-License-Identifier: GPL-2.0-or-later
#include "data/tracing.h"

#include <unistd.h>

#include "base/text.h"
#include "io/log.h"
#include "probe-fields/probe-field.h"
#include "probe-fields/probe-format.h"
#include "probe-fields/probe-label.h"
#include "tracepoint/print-format.h"

#define MAGIC "\027\010Dtracing"
#define VERSION "0.6"
#define MAX_FORMATS 65536

struct tracing {
	struct tracing *parent;	      /* of a fork, which borrows its tracepoints and strings */
	struct hashmap tracepoints;   /* by id */
	struct hashmap print_formats; /* by id; each is compiled when it is first used */
	struct evaluator evaluator;
	size_t count, damaged; /* of the formats */
	bool has_warned;       /* of a print format that is not understood */
	u32 page_size;
	struct arena arena;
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
			add_text(out, probe_labels__attach(probe_fields__rewrite(tracepoint->format,
										 false, &arena),
							   tracepoint->labels, &arena));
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
	buf__u64(out, 0); /* saved_cmdlines, which COMM records give instead */
}

static void add_format(struct tracing *tracing, const char *system, struct cursor bytes)
{
	const char *text = arena__copy(&tracing->arena, bytes.next, bytes.left);

	if (bytes.left <= MAX_PRINT_FORMAT_SIZE)
		text = probe_fields__rewrite(text, true, &tracing->arena);

	struct tracepoint *tracepoint =
		tracepoint__parse(system, text, tracing->evaluator.long_size, &tracing->arena);

	if (!tracepoint) {
		tracing->damaged++;
		return;
	}
	probe_format__name_fields(tracepoint, &tracing->arena);
	hashmap__set_pointer(&tracing->tracepoints, tracepoint->id, tracepoint);
}

static void read_system(struct tracing *tracing, struct cursor *data, const char *name)
{
	const char *system = arena__strdup(&tracing->arena, name ?: "");

	for (u32 count = cursor__u32(data); count && !data->overrun; count--) {
		struct cursor text = cursor__take(data, cursor__u64(data));

		if (text.left && ++tracing->count <= MAX_FORMATS)
			add_format(tracing, system, text);
	}
}

/* The kernel escapes only newlines, tabs and quotes. */
static void unescape(char *text)
{
	char *to = text;

	for (; *text; text++) {
		bool is_escape = *text == '\\' && text[1] && strchr("nt\"", text[1]);

		text += is_escape;
		*to++ = is_escape && *text == 'n' ? '\n' : is_escape && *text == 't' ? '\t' : *text;
	}
	*to = '\0';
}

/* A line is: 0xADDRESS : "TEXT" */
static void read_strings(struct tracing *tracing, struct cursor strings)
{
	char *rest = arena__copy(&tracing->arena, strings.next, strings.left);

	for (char *line; (line = text__next_line(&rest));) {
		u64 address = strtoull(line, &line, 16);

		if (!starts_with(line, " : \""))
			continue;
		line += strlen(" : \"");
		if (!ends_with(line, "\""))
			continue;
		line[strlen(line) - 1] = '\0';
		unescape(line);
		hashmap__set_pointer(&tracing->evaluator.strings, address, line);
	}
}

static void read_data(struct tracing *tracing, struct cursor data)
{
	data.swap = !!cursor__u8(&data) != BIG_ENDIAN_HOST;
	tracing->evaluator.long_size = cursor__u8(&data) == 4 ? 4 : 8;
	tracing->page_size = cursor__u32(&data);
	for (int header = 0; header < 2; header++) {
		cursor__string(&data);
		cursor__bytes(&data, cursor__u64(&data));
	}
	read_system(tracing, &data, "ftrace");
	for (u32 count = cursor__u32(&data); count && !data.overrun; count--)
		read_system(tracing, &data, cursor__string(&data));
	cursor__bytes(&data, cursor__u32(&data)); /* kallsyms */

	struct cursor strings = cursor__take(&data, cursor__u32(&data));

	if (strings.left)
		read_strings(tracing, strings);
}

struct error *tracing__parse(struct cursor data, struct tracing **result)
{
	const char *magic = cursor__string(&data);

	if (!magic || !starts_with(magic, MAGIC))
		return error__new("the tracepoint formats are damaged: their signature is missing");

	struct tracing *tracing = xcalloc(1, sizeof(*tracing));

	read_data(tracing, data);
	if (tracing->count > MAX_FORMATS) {
		tracing__free(tracing);
		return error__new("there are more than the limit of %d tracepoint formats",
				  MAX_FORMATS);
	}
	if (tracing->damaged)
		log__warn(
			"%zu tracepoint format%s cannot be read, so some events will have no fields",
			tracing->damaged, plural(tracing->damaged));
	*result = tracing;
	return NULL;
}

u32 tracing__page_size(const struct tracing *tracing)
{
	return tracing->page_size;
}

void tracing__set_resolver(struct tracing *tracing, kernel_resolver *resolver, void *context)
{
	tracing->evaluator.resolver = resolver;
	tracing->evaluator.context = context;
}

struct tracing *tracing__fork(struct tracing *tracing)
{
	struct tracing *fork = xcalloc(1, sizeof(*fork));

	fork->parent = tracing;
	fork->tracepoints = tracing->tracepoints;
	fork->evaluator.long_size = tracing->evaluator.long_size;
	fork->evaluator.strings = tracing->evaluator.strings;
	fork->page_size = tracing->page_size;
	return fork;
}

void tracing__free(struct tracing *tracing)
{
	if (!tracing)
		return;
	if (tracing->parent)
		tracing->evaluator.strings = (struct hashmap){};
	else
		hashmap__free(&tracing->tracepoints);
	hashmap__free(&tracing->print_formats);
	evaluator__free(&tracing->evaluator);
	arena__free(&tracing->arena);
	free(tracing);
}

const struct tracepoint *tracing__find(const struct tracing *tracing, u64 id)
{
	return tracing ? hashmap__get_pointer(&tracing->tracepoints, id) : NULL;
}

static const struct print_format *print_format_of(struct tracing *tracing,
						  const struct tracepoint *tracepoint)
{
	struct print_format *format = hashmap__get_pointer(&tracing->print_formats, tracepoint->id);

	if (!format) {
		format = print_format__compile(tracepoint, &tracing->arena);
		hashmap__set_pointer(&tracing->print_formats, tracepoint->id, format);
	}
	return format;
}

void tracing__print(struct tracing *tracing, const struct tracepoint *tracepoint, struct cursor raw,
		    struct buf *out)
{
	const struct print_format *format = print_format_of(tracing, tracepoint);

	tracing->evaluator.raw = raw;
	if (probe_format__print(format, &(struct probe_printer){ &tracing->evaluator, .out = out }))
		return;
	if (!format->pieces &&
	    !__atomic_exchange_n(&(tracing->parent ?: tracing)->has_warned, true, __ATOMIC_RELAXED))
		log__warn(
			"the print format of %s:%s cannot be understood. The fields of such events "
			"are listed by name.",
			tracepoint->system, tracepoint->name);
	print_format__print(format, &tracing->evaluator, out);
}

static const struct format_field *find_field(const struct tracepoint *tracepoint, const char *name)
{
	tracepoint__for_each_own_field(field, tracepoint)
		if (alias__is_within(field->alias, name))
			return field;
	return tracepoint__field(tracepoint, name);
}

bool tracing__print_field(struct tracing *tracing, const struct tracepoint *tracepoint,
			  const char *name, struct cursor raw, struct buf *out)
{
	const struct print_format *format = print_format_of(tracing, tracepoint);
	const struct format_field *field = find_field(tracepoint, name);

	tracing->evaluator.raw = raw;
	if (field &&
	    !probe_format__print(format, &(struct probe_printer){ &tracing->evaluator, out, name }))
		print_format__print_field(format, field, &tracing->evaluator, out);
	return field;
}

bool tracing__print_name(struct tracing *tracing, const struct tracepoint *tracepoint,
			 const struct format_field *field, struct cursor raw, struct buf *out)
{
	const struct print_format *format = print_format_of(tracing, tracepoint);

	tracing->evaluator.raw = raw;
	return print_format__print_name(format, field, &tracing->evaluator, out);
}
