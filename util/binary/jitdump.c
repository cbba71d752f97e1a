// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jitdump.h"

#include "base/hashmap.h"
#include "base/text.h"
#include "data/records.h"

#define JITDUMP_MAGIC 0x4a695444
#define PREFIX_SIZE 16
#define FLAG_ARCH_TIMESTAMP 1

bool jitdump__is_path(const char *path)
{
	const char *name = path__base(path);

	skip_prefix(path, MEMFD_PREFIX, &name);
	return glob__matches("jit-[0-9]*.dump", name) ||
	       glob__matches("jit-[0-9]*.dump (deleted)", name);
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

static void read_load(struct parser *parser, const struct jitdump_record *load)
{
	u64 offset = load->body.next - parser->file;

	hashmap__set(&parser->offsets, load->index, offset);
	add_load(parser, load->start, load->size, load->time, offset);
	vec__push(parser->symbols,
		  { offset, load->size, load->name, .type = STT_FUNC, .is_code = true });
}

static int compare_loads(const void *a, const void *b)
{
	const struct jit_load *first = a, *second = b;

	return compare(first->time, second->time) ?: compare(first->offset, second->offset);
}

static int compare_addresses(const void *a, const void *b)
{
	return compare(*(const u64 *)a, *(const u64 *)b);
}

/* How many bounds lie at or below @address. */
static size_t rank_of(const struct jitdump *dump, u64 address)
{
	return partition_point(i, dump->bounds.len, dump->bounds.items[i] <= address);
}

static void find_bounds(struct jitdump *dump)
{
	u64_vec *bounds = &dump->bounds;
	size_t kept = 0;

	vec__for_each(load, &dump->loads) {
		vec__push(bounds, load->start);
		vec__push(bounds, load->end);
	}
	vec__sort(bounds, compare_addresses);
	vec__for_each(bound, bounds)
		if (!kept || *bound != bounds->items[kept - 1])
			bounds->items[kept++] = *bound;
	bounds->len = kept;
}

/* The first pass, with ->covering empty, only counts. The second fills each list from its end. */
static void add_to_node(struct jitdump *dump, size_t node, u32 load)
{
	if (dump->covering.len)
		dump->covering.items[--dump->firsts.items[node]] = load;
	else
		dump->firsts.items[node]++;
}

static void add_to_nodes(struct jitdump *dump)
{
	size_t leaves = dump->bounds.len;

	for (u32 load = dump->loads.len; load--;) {
		size_t low = leaves + rank_of(dump, dump->loads.items[load].start) - 1;
		size_t high = leaves + rank_of(dump, dump->loads.items[load].end) - 1;

		for (; low < high; low /= 2, high /= 2) {
			if (low % 2)
				add_to_node(dump, low++, load);
			if (high % 2)
				add_to_node(dump, --high, load);
		}
	}
}

static void build_tree(struct jitdump *dump)
{
	u32 total = 0;

	vec__sort(&dump->loads, compare_loads);
	find_bounds(dump);
	vec__resize(&dump->firsts, 2 * dump->bounds.len + 1);
	add_to_nodes(dump);
	vec__for_each(first, &dump->firsts)
		*first = total += *first;
	vec__resize(&dump->covering, total);
	add_to_nodes(dump);
}

bool jitdump__read_header(struct cursor *bytes, struct jitdump_header *header)
{
	struct cursor fields = *bytes;
	u32 magic = cursor__u32(&fields);

	bytes->swap = fields.swap = magic != JITDUMP_MAGIC;
	cursor__u32(&fields);

	u32 size = cursor__u32(&fields);

	header->machine = cursor__u32(&fields);
	header->padding = cursor__u32(&fields);
	header->pid = cursor__u32(&fields);
	cursor__u64(&fields);
	header->has_own_clock = cursor__u64(&fields) & FLAG_ARCH_TIMESTAMP;
	return (magic == JITDUMP_MAGIC || magic == __builtin_bswap32(JITDUMP_MAGIC)) &&
	       size >= JITDUMP_HEADER_SIZE && cursor__bytes(bytes, size);
}

bool jitdump__next(struct cursor *bytes, struct jitdump_record *record)
{
	struct cursor *body = &record->body;

	if (!bytes->left)
		return false;
	*record = (struct jitdump_record){ .kind = cursor__u32(bytes) };

	u64 size = cursor__u32(bytes);

	record->time = cursor__u64(bytes);
	*body = cursor__take(bytes, size - PREFIX_SIZE);
	if (record->kind != JIT_CODE_LOAD && record->kind != JIT_CODE_MOVE)
		return true;
	record->pid = cursor__u32(body);
	/* A tid and a vma, and in a move the old address. */
	cursor__bytes(body, record->kind == JIT_CODE_MOVE ? 20 : 12);
	record->start = cursor__u64(body);
	record->size = cursor__u64(body);
	record->index = cursor__u64(body);
	if (record->kind == JIT_CODE_LOAD) {
		record->name = cursor__string(body);
		*body = cursor__take(body, record->size);
	}
	return true;
}

void jitdump__parse(struct jitdump *dump, struct cursor bytes, raw_symbol_vec *symbols)
{
	struct parser parser = { dump, bytes.next, symbols, .offsets = {} };
	struct jitdump_header header;
	struct jitdump_record record;

	if (!jitdump__read_header(&bytes, &header))
		return;
	dump->has_own_clock = header.has_own_clock;
	while (jitdump__next(&bytes, &record)) {
		dump->first_time = dump->first_time ?: record.time;
		if (record.body.overrun || !record.size)
			continue;
		if (record.kind == JIT_CODE_LOAD)
			read_load(&parser, &record);
		else
			add_load(&parser, record.start, record.size, record.time,
				 hashmap__get(&parser.offsets, record.index));
	}
	hashmap__free(&parser.offsets);
	build_tree(dump);
}

/* The latest load before @time is best. Failing that the clocks disagree, and the next will do. */
static bool is_better(const struct jit_load *b, const struct jit_load *a, u64 time)
{
	if (a->time == b->time)
		return b->offset > a->offset;
	return a->time <= time ? b->time <= time && b->time > a->time : b->time < a->time;
}

/* The last in the node's list that was loaded by @time, or else by the time of the first. */
static const struct jit_load *best_in_node(const struct jitdump *dump, size_t node, u64 time)
{
	const struct jit_load *loads = dump->loads.items;
	const u32 *list = dump->covering.items;
	size_t low = dump->firsts.items[node], high = dump->firsts.items[node + 1];

	if (low == high)
		return NULL;
	time = max(time, loads[list[low]].time);
	low += partition_point(i, high - low, loads[list[low + i]].time <= time);
	return &loads[list[low - 1]];
}

bool jitdump__locate(const struct jitdump *dump, u64 time, u64 *address)
{
	size_t rank = rank_of(dump, *address);
	const struct jit_load *best = NULL;

	for (size_t node = rank ? dump->bounds.len + rank - 1 : 0; node; node /= 2) {
		const struct jit_load *load = best_in_node(dump, node, time);

		if (load && (!best || is_better(load, best, time)))
			best = load;
	}
	if (best)
		*address += best->offset - best->start;
	return best;
}

void jitdump__free(struct jitdump *dump)
{
	vec__free(&dump->loads);
	vec__free(&dump->bounds);
	vec__free(&dump->firsts);
	vec__free(&dump->covering);
}
