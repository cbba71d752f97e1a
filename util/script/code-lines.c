// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/code-lines.h"

#include "base/text.h"
#include "resolve/source.h"

#define ADDRESS_WIDTH 16

struct error *code_lines__stop_at(struct code_lines *lines, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, list, &names);
	if (!names.len)
		return error__usage("--stop-bt names nothing");
	return filter__parse(&lines->last_frames, &(struct filter_options){ .symbols = list });
}

static void describe_code(struct code_lines *lines, u32 id, u32 fields, struct padded_text *frame)
{
	const struct location *location = locations__resolve(&lines->names->session->locations, id);
	AUTO_BUF struct buf line = {};

	buf__putc(&line, '\t');
	if (fields & FIELD_IP)
		buf__hex(&line, location->address, ADDRESS_WIDTH);
	if (fields & FIELD_SYM) {
		buf__putc(&line, ' ');
		address_names__symbol(location, fields & FIELD_SYMOFF, &line);
	}
	if (fields & (FIELD_DSO | FIELD_DSOFF) && !location->is_inlined) {
		buf__putc(&line, ' ');
		address_names__dso(lines->names, location, fields, &line);
	}
	if (fields & FIELD_SRCLINE && location->dso->kind != DSO_UNKNOWN) {
		buf__puts(&line, "\n  ");
		locations__describe_source(&lines->names->session->locations, id, &line);
	}
	buf__puts(&line, location->is_inlined ? " (inlined)\n" : "\n");
	*frame = padded_text__new(&lines->texts, &line);
}

static inline struct frame_lines *lines_with(struct code_lines *lines, u32 fields)
{
	vec__for_each(known, &lines->by_fields)
		if (known->fields == fields)
			return known;
	return vec__push(&lines->by_fields, { .fields = fields });
}

static inline const struct padded_text *frame_of(struct code_lines *lines,
						 struct frame_lines *known, u32 id)
{
	if (unlikely(id >= known->by_location.len))
		vec__resize(&known->by_location, id + 1ULL);

	struct padded_text *frame = &known->by_location.items[id];

	if (unlikely(!frame->text))
		describe_code(lines, id, known->fields, frame);
	return frame;
}

static inline void add_frames(struct code_lines *lines, struct frame_lines *known, const u32 *ids,
			      size_t depth, struct buf *out)
{
	size_t size = 0;

	for (size_t i = 0; i < depth; i++)
		size += frame_of(lines, known, ids[i])->size;

	const struct padded_text *frames = known->by_location.items;
	char *to = buf__reserve(out, size + TEXT_PADDING);

	out->len += size;
	for (size_t i = 0; i < depth; i++)
		to = padded_text__copy(frames[ids[i]], to);
}

static size_t depth_to_last_frame(struct code_lines *lines, const u32_vec *stack, size_t depth)
{
	for (size_t i = 0; i < depth; i++) {
		if (filter__match_location(&lines->last_frames, &lines->names->session->locations,
					   stack->items[i]) == FILTER_SHOWN) {
			lines->has_stopped = true;
			return i + 1;
		}
	}
	return depth;
}

void code_lines__print_stack(struct code_lines *lines, const struct hit *hit, u32 fields,
			     struct buf *out)
{
	const u32_vec *stack = hit__stack(hit);
	struct frame_lines *known = lines_with(lines, fields);
	size_t depth = min(stack->len, lines->max_stack);

	if (unlikely(lines->last_frames.is_active))
		depth = depth_to_last_frame(lines, stack, depth);
	buf__putc(out, '\n');
	add_frames(lines, known, stack->items, depth, out);
}

/* Whether --hide has moved the sample to a caller, whose runtime address is not kept. */
static bool is_moved(const struct address_names *names, const struct hit *hit)
{
	const struct locations *locations = &names->session->locations;

	if (!hit->stacks->hidden.is_active)
		return false;

	const struct location *own =
		locations__get(locations, address_names__locate_ip(names, &hit->sample));
	const struct location *shown = locations__get(locations, hit->location);

	return own->dso != shown->dso || own->address != shown->address;
}

/* The hit's location is another in its function, whose line differs only in the offset. */
static void print_in_function(struct code_lines *lines, const struct hit *hit, u32 fields,
			      struct buf *out)
{
	const struct location *other =
		locations__resolve(&lines->names->session->locations, hit->location);
	const struct padded_text *name =
		frame_of(lines, lines_with(lines, FIELD_SYM), hit->location);

	if (fields & FIELD_IP) {
		buf__putc(out, ' ');
		buf__hex(out, hit->sample.ip, ADDRESS_WIDTH);
	}
	buf__add(out, name->text + 1, name->size - 2);
	if (fields & FIELD_SYMOFF && other->name) {
		buf__puts(out, "+0x");
		buf__hex(out,
			 dso__link_address(other->dso, hit->address.address) - other->symbol->start,
			 0);
	}
	if (fields & FIELD_DSO) {
		name = frame_of(lines, lines_with(lines, FIELD_DSO), hit->location);
		buf__add(out, name->text + 1, name->size - 2);
	}
}

/* Outside a stack the address is the runtime ip, so only the rest of the line is reused. */
void code_lines__print_own(struct code_lines *lines, const struct hit *hit, u32 fields,
			   struct buf *out)
{
	if (hit->address.dso) {
		print_in_function(lines, hit, fields, out);
		return;
	}

	const struct padded_text *frame = frame_of(lines, lines_with(lines, fields), hit->location);
	size_t skipped = 1;

	if (fields & FIELD_IP)
		buf__putc(out, ' ');
	if (fields & FIELD_IP && !is_moved(lines->names, hit)) {
		buf__hex(out, hit->sample.ip, ADDRESS_WIDTH);
		skipped += ADDRESS_WIDTH;
	}
	buf__add(out, frame->text + skipped, frame->size - skipped - 1);
}

void code_lines__forget(struct code_lines *lines)
{
	vec__for_each(known, &lines->by_fields)
		vec__free(&known->by_location);
	vec__free(&lines->by_fields);
	filter__clear_caches(&lines->last_frames);
	arena__free(&lines->texts);
}

void code_lines__free(struct code_lines *lines)
{
	code_lines__forget(lines);
	filter__free(&lines->last_frames);
}
