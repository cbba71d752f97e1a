// SPDX-License-Identifier: GPL-2.0-or-later
#include "resolve/source.h"

#include "base/text.h"
#include "binary/jit-code.h"

/* The frames of one address while they are gathered. */
struct frame_list {
	VEC(struct location) locations;
	VEC(struct location_source) sources;
};

static struct location_source *source_of(struct locations *locations, u32 id)
{
	return &locations->pages[id / LOCATIONS_PER_PAGE]->sources[id % LOCATIONS_PER_PAGE];
}

static struct location_source *add_frame(struct frame_list *frames, const struct location *frame,
					 const struct inlined_call *callee)
{
	vec__push(&frames->locations, *frame);
	return vec__push(&frames->sources, { .callee = callee });
}

/* The dso must be loaded. */
static bool find_go_frame(const struct location *location, struct go_frame *frame)
{
	struct dso *dso = location->dso;

	return dso__go_lines(dso)->file &&
	       go_lines__find(&dso->go_lines, dso__link_address(dso, location->address), frame);
}

static void add_go_frames(struct locations *locations, struct frame_list *frames,
			  const struct location *physical)
{
	struct location shown = *physical;
	struct go_frame frame;

	if (!find_go_frame(physical, &frame) || !frame.call)
		return;
	do {
		shown.is_inlined = frame.call;
		shown.name = frame.call ?
				     locations__display_name(locations, physical->dso, frame.name) :
				     physical->name;

		struct location_source *source = add_frame(frames, &shown, NULL);

		source->line = (struct source_line){ frame.file, .line = frame.line };
		source->has_line = true;
		source->start_line = frame.start_line;
	} while (shown.is_inlined && go_lines__find(&physical->dso->go_lines, frame.call, &frame));
	if (shown.is_inlined)
		add_frame(frames, physical, NULL);
}

static void add_dwarf_frames(struct locations *locations, struct frame_list *frames,
			     const struct location *physical, struct debuginfo *info)
{
	const struct inlined_call *callee = NULL,
				  *call = debuginfo__inlined_call(
					  info,
					  dso__debug_address(physical->dso, physical->address));
	struct location inlined = *physical;

	inlined.is_inlined = true;
	for (; call; callee = call, call = inlined_call__outer(call)) {
		inlined.name = locations__display_name(locations, physical->dso,
						       inlined_call__name(info, call));
		add_frame(frames, &inlined, callee)->start_line = inlined_call__start_line(call);
	}
	if (callee)
		add_frame(frames, physical, callee);
}

struct frame_ids locations__look_up_frames(struct locations *locations, u32 id)
{
	struct location *physical = (struct location *)locations__resolve(locations, id);
	LOCK_DSO(physical->dso);
	struct frame_list frames = {};

	if (physical->frame_count)
		return (struct frame_ids){ physical->first_frame, physical->frame_count };

	struct debuginfo *info = dso__debuginfo(physical->dso, &locations->dsos->context);

	if (info)
		add_dwarf_frames(locations, &frames, physical, info);
	if (!frames.locations.len)
		add_go_frames(locations, &frames, physical);

	/* Only damaged debug information nests so deeply. */
	size_t count = frames.locations.len <= UINT16_MAX ? frames.locations.len : 0;

	physical->first_frame =
		count ? locations__add_frames(locations, frames.locations.items, count) : id;
	for (size_t i = 0; i < count; i++)
		*source_of(locations, physical->first_frame + i) = frames.sources.items[i];
	__atomic_store_n(&physical->frame_count, count ?: 1, __ATOMIC_RELEASE);
	vec__free(&frames.locations);
	vec__free(&frames.sources);
	return (struct frame_ids){ physical->first_frame, count ?: 1 };
}

static struct source_line jit_line_at(struct locations *locations, const struct location *location)
{
	const struct jit_line *line =
		dso__jit_line(location->dso, &locations->dsos->context, location->address);

	return line ? (struct source_line){ line->file, .line = line->number } :
		      (struct source_line){};
}

static struct source_line line_at(struct locations *locations, const struct location *location)
{
	if (location->dso->kind == DSO_JITDUMP)
		return jit_line_at(locations, location);

	struct debuginfo *info = dso__debuginfo(location->dso, &locations->dsos->context);
	struct source_line line = {};
	struct go_frame frame;

	if (info)
		line = debuginfo__line(info, dso__debug_address(location->dso, location->address));
	if (!line.file && find_go_frame(location, &frame))
		line = (struct source_line){ frame.file, .line = frame.line };
	return line;
}

bool locations__may_have_source(struct locations *locations, struct dso *dso)
{
	return dso->kind == DSO_JITDUMP || dso__debuginfo(dso, &locations->dsos->context) ||
	       dso__go_lines(dso)->file;
}

struct source_line locations__source(struct locations *locations, u32 id)
{
	LOCK_DSO(locations__dso(locations, id));
	struct location_source *source = source_of(locations, id);

	if (!source->has_line)
		source->line = source->callee ? inlined_call__site(source->callee) :
						line_at(locations, locations__get(locations, id));
	source->has_line = true;
	return source->line;
}

/* Go before 1.20 and assemblers emit no DW_AT_decl_line, so use the first instruction's line. */
u32 locations__start_line(struct locations *locations, u32 id)
{
	LOCK_DSO(locations__dso(locations, id));
	struct location location = *locations__resolve(locations, id);
	struct debuginfo *info = dso__debuginfo(location.dso, &locations->dsos->context);
	struct go_frame frame;

	if (location.is_inlined)
		return source_of(locations, id)->start_line;

	u32 line = info ? debuginfo__start_line(
				  info, dso__debug_address(location.dso, location.address)) :
			  0;

	if (line || !location.symbol)
		return line;
	location.address -= location.offset;
	for (bool found = find_go_frame(&location, &frame); found;
	     found = go_lines__find(&location.dso->go_lines, frame.call, &frame))
		if (!frame.call)
			return frame.start_line ?: frame.line;
	return line_at(locations, &location).line;
}

void locations__describe_file(struct locations *locations, u32 id, struct buf *out)
{
	struct source_line source = locations__source(locations, id);

	if (!source.file)
		return;
	if (locations->full_paths && *source.file != '/' && source.comp_dir &&
	    !starts_with(source.file, source.comp_dir)) {
		buf__text(out, source.comp_dir);
		buf__putc(out, '/');
	}
	buf__text(out, locations->full_paths ? source.file : path__base(source.file));
}

void locations__describe_source(struct locations *locations, u32 id, struct buf *out)
{
	struct source_line source = locations__source(locations, id);

	if (source.file) {
		locations__describe_file(locations, id, out);
		buf__putc(out, ':');
		buf__decimal(out, source.line, 0, ' ');
		return;
	}

	const struct location *location = locations__resolve(locations, id);

	if (location->name) {
		buf__printf(out, "%s+%" PRIu64, location->name, location->offset);
	} else if (location->dso->kind == DSO_UNKNOWN) {
		buf__puts(out, "??:0");
	} else {
		buf__text(out, location->dso->short_name);
		buf__printf(out, "[%" PRIx64 "]",
			    dso__link_address(location->dso, location->address));
	}
}
