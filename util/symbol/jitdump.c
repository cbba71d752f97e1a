// SPDX-License-Identifier: GPL-2.0-or-later
#include "symbol/jitdump.h"

#include "base/hashmap.h"
#include "base/text.h"

#define JITDUMP_MAGIC 0x4a695444
#define HEADER_SIZE 40
#define PREFIX_SIZE 16
#define FLAG_ARCH_TIMESTAMP 1

enum {
	CODE_LOAD,
	CODE_MOVE
};

bool jitdump__is_path(const char *path)
{
	return glob__matches("jit-[0-9]*.dump", path__base(path));
}

struct parser {
	struct jitdump *dump;
	const u8 *file;
	raw_symbol_vec *symbols;
	struct hashmap offsets; /* by the runtime's index of the code */
};

static void add_load(struct parser *parser, u64 start, u64 size, u64 time, u64 offset)
{
	if (offset && start + size > start)
		vec__push(&parser->dump->loads,
			  { start, start + size, .time = time, .offset = offset });
}

static void read_load(struct parser *parser, struct cursor body, u64 time)
{
	u64 start = cursor__u64(&body), size = cursor__u64(&body), index = cursor__u64(&body);
	const char *name = cursor__string(&body);
	const u8 *code = cursor__bytes(&body, size);

	if (body.overrun || !size)
		return;
	hashmap__set(&parser->offsets, index, code - parser->file);
	add_load(parser, start, size, time, code - parser->file);
	vec__push(parser->symbols,
		  { code - parser->file, size, name, .type = STT_FUNC, .is_code = true });
}

static void read_move(struct parser *parser, struct cursor body, u64 time)
{
	cursor__u64(&body);

	u64 start = cursor__u64(&body), size = cursor__u64(&body), index = cursor__u64(&body);

	if (!body.overrun)
		add_load(parser, start, size, time, hashmap__get(&parser->offsets, index));
}

static int compare_loads(const void *a, const void *b)
{
	return compare(((const struct jit_load *)a)->start, ((const struct jit_load *)b)->start);
}

static bool read_header(struct jitdump *dump, struct cursor *bytes)
{
	struct cursor header = *bytes;
	u32 magic = cursor__u32(&header);

	bytes->swap = header.swap = magic != JITDUMP_MAGIC;
	cursor__u32(&header);

	u32 size = cursor__u32(&header);

	cursor__bytes(&header, 20);
	dump->has_own_clock = cursor__u64(&header) & FLAG_ARCH_TIMESTAMP;
	return (magic == JITDUMP_MAGIC || magic == __builtin_bswap32(JITDUMP_MAGIC)) &&
	       size >= HEADER_SIZE && cursor__bytes(bytes, size);
}

void jitdump__parse(struct jitdump *dump, struct cursor bytes, raw_symbol_vec *symbols)
{
	struct parser parser = { dump, bytes.next, symbols, .offsets = {} };
	u64 reach = 0;

	if (!read_header(dump, &bytes))
		return;
	while (bytes.left) {
		u32 kind = cursor__u32(&bytes), size = cursor__u32(&bytes);
		u64 time = cursor__u64(&bytes);
		struct cursor body = cursor__take(&bytes, (u64)size - PREFIX_SIZE);

		dump->first_time = dump->first_time ?: time;
		/* Both kinds start with a task and an address that are of no use here. */
		cursor__bytes(&body, 16);
		if (kind == CODE_LOAD)
			read_load(&parser, body, time);
		else if (kind == CODE_MOVE)
			read_move(&parser, body, time);
	}
	hashmap__free(&parser.offsets);
	vec__sort(&dump->loads, compare_loads);
	vec__for_each(load, &dump->loads)
		load->reach = reach = max(reach, load->end);
}

/* The latest load before @time is best. Failing that the clocks disagree, and the next will do. */
static bool is_better(const struct jit_load *b, const struct jit_load *a, u64 time)
{
	if (a->time == b->time)
		return b->offset > a->offset;
	return a->time <= time ? b->time <= time && b->time > a->time : b->time < a->time;
}

bool jitdump__locate(const struct jitdump *dump, u64 time, u64 *address)
{
	const struct jit_load *loads = dump->loads.items, *best = NULL;
	size_t low = 0, high = dump->loads.len;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (loads[middle].start <= *address)
			low = middle + 1;
		else
			high = middle;
	}
	while (low-- && loads[low].reach > *address)
		if (loads[low].end > *address && (!best || is_better(&loads[low], best, time)))
			best = &loads[low];
	if (best)
		*address += best->offset - best->start;
	return best;
}

void jitdump__free(struct jitdump *dump)
{
	vec__free(&dump->loads);
	mapping__close(&dump->file);
}
