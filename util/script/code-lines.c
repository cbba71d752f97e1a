// SPDX-License-Identifier: GPL-2.0-or-later
#include "script/code-lines.h"

#include "base/text.h"
#include "resolve/source.h"

#define ADDRESS_WIDTH 16
#define COPY_STEP 64

struct error *code_lines__stop_at(struct code_lines *lines, const char *list)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	text__split_list(&arena, list, &names);
	vec__for_each(name, &names)
		intern__add(&lines->last_frames, *name, strlen(*name));
	return names.len ? NULL : error__usage("--stop-bt names nothing");
}

static void describe_code(struct code_lines *lines, u32 id, u32 fields, struct frame_line *frame)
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

	char *padded = arena__alloc(&lines->texts, line.len + COPY_STEP);

	*frame = (struct frame_line){ memcpy(padded, line.data, line.len), line.len, fields };
}

static inline const struct frame_line *frame_of(struct code_lines *lines, u32 id, u32 fields)
{
	if (unlikely(id >= lines->frames.len))
		vec__resize(&lines->frames, id + 1ULL);

	struct frame_line *frame = &lines->frames.items[id];

	if (unlikely(frame->fields != fields))
		describe_code(lines, id, fields, frame);
	return frame;
}

/* Fixed-size memcpy() is faster than an exact one, and each line is padded for it. */
static inline void add_frame(struct buf *out, const struct frame_line *frame)
{
	char *to = buf__reserve(out, frame->size + COPY_STEP);

	for (size_t done = 0; done < frame->size; done += COPY_STEP)
		memcpy(to + done, frame->line + done, COPY_STEP);
	out->len += frame->size;
}

static size_t depth_to_last_frame(struct code_lines *lines, const u32_vec *stack, size_t depth)
{
	u32 id;

	for (size_t i = 0; i < depth; i++) {
		const char *name =
			locations__resolve(&lines->names->session->locations, stack->items[i])
				->name;

		if (name && intern__find(&lines->last_frames, name, strlen(name), &id))
			return i + 1;
	}
	return depth;
}

void code_lines__print_stack(struct code_lines *lines, const struct hit *hit, u32 fields,
			     struct buf *out)
{
	const u32_vec *stack = hit__stack(hit);
	size_t depth = min(stack->len, lines->max_stack);

	if (unlikely(intern__count(&lines->last_frames)))
		depth = depth_to_last_frame(lines, stack, depth);
	buf__putc(out, '\n');
	for (size_t i = 0; i < depth; i++)
		add_frame(out, frame_of(lines, stack->items[i], fields));
}

/* Whether --hide has moved the sample to a caller, which its ip is not in. */
static bool was_moved(const struct hit *hit)
{
	return hit->stacks->hidden.is_active &&
	       hit->location != resolver__locate(hit->stacks->unwinder.resolver,
						 sample__cpumode(&hit->sample), hit->sample.ip);
}

/* Outside a stack the address is the runtime ip, so only the rest of the line is reused. */
void code_lines__print_own(struct code_lines *lines, const struct hit *hit, u32 fields,
			   struct buf *out)
{
	const struct frame_line *frame = frame_of(lines, hit->location, fields);
	size_t skipped = 1;

	if (fields & FIELD_IP) {
		buf__putc(out, ' ');
		buf__hex(out,
			 was_moved(hit) ?
				 locations__get(stack_walker__locations(hit->stacks), hit->location)
					 ->address :
				 hit->sample.ip,
			 ADDRESS_WIDTH);
		skipped += ADDRESS_WIDTH;
	}
	buf__add(out, frame->line + skipped, frame->size - skipped - 1);
}

void code_lines__forget(struct code_lines *lines)
{
	vec__free(&lines->frames);
	arena__free(&lines->texts);
}

void code_lines__free(struct code_lines *lines)
{
	code_lines__forget(lines);
	intern__free(&lines->last_frames);
}
