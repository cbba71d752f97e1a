// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit-code.h"

#include "binary/jit.h"
#include "io/changed-files.h"

/* Their offsets are in the file. One without a file ends each piece of code. */
struct jit_line_table {
	size_t count;
	struct jit_line lines[];
};

/* Fails if the runtime has started again, and written over the file that the symbols came from. */
static bool map_again(struct dso *dso, const struct dso_context *context, struct mapping *file,
		      struct jitdump_header *header)
{
	struct jitdump_record record = {};

	dso__load(dso, context);
	jit__map_dump(dso, dso__context(dso, context), file);

	struct cursor bytes = mapping__cursor(file);

	if (!jitdump__read_header(&bytes, header))
		return false;
	while (!record.time && jitdump__next(&bytes, &record))
		;
	return record.time == dso->jitdump.first_time;
}

static const struct jit_load *first_load(const struct jitdump *dump, u64 offset)
{
	vec__for_each(load, &dump->loads)
		if (load->offset == offset)
			return load;
	return NULL;
}

struct error *dso__jit_code(struct dso *dso, const struct dso_context *context, u64 offset,
			    struct jit_code *code)
{
	LOCK_DSO(dso);
	AUTO_MAPPING struct mapping file = {};
	struct jitdump_header header = {};
	bool is_same = map_again(dso, context, &file, &header);
	struct cursor bytes = mapping__cursor(&file);

	code->machine = header.machine;
	code->load = first_load(&dso->jitdump, offset);
	if (!code->load)
		return error__new("%s gives no address for that code", dso->key.path);
	cursor__bytes(&bytes, offset);
	bytes = cursor__take(&bytes, code->load->end - code->load->start);
	if (!bytes.overrun)
		buf__add(&code->bytes, bytes.next, bytes.left);
	if (!is_same || bytes.overrun || changed_files__saw_fault(mapping__cursor(&file)))
		return error__new("%s has changed since its names were read", dso->key.path);
	return NULL;
}

static void read_lines(struct cursor file, struct arena *arena, jit_line_vec *all)
{
	struct jit_debug_info info = jit_debug_info__of(file);
	AUTO_VEC jit_line_vec lines = {};
	struct cursor bytes = file, pending = {};
	struct jitdump_header header;

	jitdump__read_header(&bytes, &header);
	for (struct jitdump_record record; jitdump__next(&bytes, &record);) {
		if (record.kind == JIT_CODE_DEBUG_INFO)
			pending = record.body;
		if (record.kind != JIT_CODE_LOAD || record.body.overrun || !pending.left)
			continue;

		u64 start = record.body.next - file.next;

		lines.len = 0;
		jit_debug_info__parse(&info, pending, &record, arena, &lines);
		vec__for_each(line, &lines)
			vec__push(all, *line)->offset += start;
		vec__push(all, { .offset = start + record.size });
		pending = (struct cursor){};
	}
}

static struct jit_line_table *make_table(struct dso *dso, const struct dso_context *context)
{
	AUTO_VEC jit_line_vec all = {};
	AUTO_MAPPING struct mapping file = {};
	struct jitdump_header header;

	if (map_again(dso, context, &file, &header))
		read_lines(mapping__cursor(&file), &dso->arena, &all);

	struct jit_line_table *table =
		arena__alloc(&dso->arena, sizeof(*table) + all.len * sizeof(*all.items));

	vec__for_each(line, &all)
		table->lines[table->count++] = *line;
	return table;
}

const struct jit_line *dso__jit_line(struct dso *dso, const struct dso_context *context, u64 offset)
{
	LOCK_DSO(dso);
	const struct jit_line_table *table = dso->jit_lines =
		dso->jit_lines ?: make_table(dso, context);
	size_t count = partition_point(i, table->count, table->lines[i].offset <= offset);

	return count && table->lines[count - 1].file ? &table->lines[count - 1] : NULL;
}
