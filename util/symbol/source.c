// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/source.h"

#include "base/text.h"

static struct location_source *source_of(struct locations *locations, u32 id)
{
	if (id >= locations->sources.len)
		vec__resize(&locations->sources, locations->all.len);
	return &locations->sources.items[id];
}

static u32 add_frame(struct locations *locations, const struct location *frame,
		     const struct inlined_call *callee)
{
	u32 id = locations->all.len;

	vec__push(&locations->all, *frame);
	*source_of(locations, id) = (struct location_source){ { id, 1 }, .callee = callee };
	return id;
}

struct frame_ids locations__look_up_frames(struct locations *locations, u32 id)
{
	struct location physical = *locations__resolve(locations, id), inlined = physical;
	struct debuginfo *info = dso__debuginfo(physical.dso, &locations->machine->context);
	const struct inlined_call *callee = NULL, *call = NULL;
	struct frame_ids frames = { locations->all.len, 1 };

	if (info)
		call = debuginfo__inlined_call(info,
					       dso__debug_address(physical.dso, physical.address));
	inlined.is_inlined = true;
	for (; call; callee = call, call = inlined_call__outer(call), frames.count++) {
		inlined.name = locations__spell(locations, inlined_call__name(info, call));
		add_frame(locations, &inlined, callee);
	}
	if (callee)
		add_frame(locations, &physical, callee);
	else
		frames.first = id;
	return source_of(locations, id)->frames = frames;
}

struct source_line locations__source(struct locations *locations, u32 id)
{
	const struct location *location = &locations->all.items[id];
	struct location_source *source = source_of(locations, id);

	if (source->has_line)
		return source->line;
	source->has_line = true;

	struct debuginfo *info = dso__debuginfo(location->dso, &locations->machine->context);

	if (source->callee)
		source->line = inlined_call__site(source->callee);
	else if (info)
		source->line =
			debuginfo__line(info, dso__debug_address(location->dso, location->address));
	return source->line;
}

void locations__describe_file(struct locations *locations, u32 id, struct buf *out)
{
	struct source_line source = locations__source(locations, id);

	if (!source.file)
		return;
	if (locations->full_paths && *source.file != '/' && source.folder &&
	    !starts_with(source.file, source.folder)) {
		buf__text(out, source.folder);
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
	} else {
		buf__text(out, location->dso->short_name);
		buf__printf(out, "[%" PRIx64 "]",
			    dso__link_address(location->dso, location->address));
	}
}
