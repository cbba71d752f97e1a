// SPDX-License-Identifier: GPL-2.0-or-later
#include "inject/jit-records.h"

#include <sys/mman.h>

#include "inject/jit-elf.h"

static struct address_space *code_of(const struct jit_records *records, s32 pid)
{
	return hashmap__get_pointer(&records->code, (u32)pid);
}

static struct address_space *start_process(struct jit_records *records, s32 pid)
{
	struct address_space *code = address_space__new(&records->history);

	code->users = 1;
	address_space__release(code_of(records, pid), &records->history);
	map_history__clear(&records->history);
	hashmap__set_pointer(&records->code, (u32)pid, code);
	return code;
}

static void encode(const struct jit_records *records, const struct mmap_record *mmap,
		   struct buf *out)
{
	const struct event *event = records->files->session->recording.events.all.items[0];

	mmap_record__encode(&(struct record_maker){ out, event, .time = mmap->time }, mmap);
}

static int compare_start(const void *key, const struct rb_node *node)
{
	return compare(*(const u64 *)key, container_of(node, struct map, node)->start);
}

/* The last map that starts at or below @address, or NULL. */
static const struct map *last_map(const struct address_space *code, u64 address)
{
	const struct rb_node *node = rb__floor(&code->maps, &address, compare_start);

	return node ? container_of(node, struct map, node) : NULL;
}

/* The first map that ends above @address, or NULL. */
static const struct map *first_map(const struct address_space *code, u64 address)
{
	const struct map *below = last_map(code, address);

	if (below && below->end > address)
		return below;

	const struct rb_node *node = below ? rb__next(&below->node) : rb__first(&code->maps);

	return node ? container_of(node, struct map, node) : NULL;
}

/* A runtime need not keep room for the unwinding data, which must not hide the next function. */
static void add_function(struct jit_records *records, const struct jit_mapping *mapping,
			 struct buf *out)
{
	struct address_space *code =
		code_of(records, mapping->pid) ?: start_process(records, mapping->pid);
	u64 code_end = map__end_of(mapping->start, mapping->code_size);
	u64 end = map__end_of(mapping->start, mapping->size);

	address_space__map(code, &records->history,
			   (struct map){ .start = mapping->start, code_end, .is_code = true });
	for (const struct map *next = first_map(code, code_end); next && next->start < end;
	     next = first_map(code, next->end))
		end = next->is_code ? next->start : end;
	address_space__map(code, &records->history, (struct map){ .start = code_end, end });
	map_history__clear(&records->history);
	encode(records,
	       &(struct mmap_record){
		       mapping->pid, mapping->pid, mapping->start, end - mapping->start,
		       JIT_TEXT_OFFSET, .protection = PROT_READ | PROT_EXEC, .flags = MAP_PRIVATE,
		       .path = mapping->path, .executable = true, .time = mapping->time },
	       out);
}

static void add_functions(struct jit_records *records, u64 until, struct buf *out)
{
	const struct jit_files *files = records->files;

	while (records->next < files->mappings.len &&
	       files->mappings.items[records->next].time <= until)
		add_function(records, &files->mappings.items[records->next++], out);
}

static void add_part(const struct jit_records *records, struct mmap_record mmap, u64 start, u64 end,
		     struct buf *out)
{
	mmap.offset += start - mmap.start;
	mmap.start = start;
	mmap.size = end - start;
	if (start < end)
		encode(records, &mmap, out);
}

/*
 * The kernel reports a whole anonymous area again when it grows or its protection changes, which
 * would unmap the functions in it. Only what lies before the first and after the last is kept.
 */
static bool trim_anonymous(const struct jit_records *records, const struct mmap_record *mmap,
			   struct buf *out)
{
	const struct address_space *code = code_of(records, mmap->pid);
	const struct map *first = code ? first_map(code, mmap->start) : NULL;
	u64 end = map__end_of(mmap->start, mmap->size);

	if (!first || first->start >= end || !mmap->size)
		return false;

	add_part(records, *mmap, mmap->start, first->start, out);
	add_part(records, *mmap, last_map(code, end - 1)->end, end, out);
	return true;
}

static bool is_converted(const struct jit_files *files, const struct mmap_record *mmap)
{
	vec__for_each(dump, &files->converted)
		if ((s32)(*dump)->key.instance == mmap->pid && streq((*dump)->key.path, mmap->path))
			return true;
	return false;
}

/* A dump's own mapping is dropped, so that no reader converts it again. */
static bool edit_mapping(struct jit_records *records, const struct mmap_record *mmap,
			 struct buf *out)
{
	enum dso_kind kind = machine__kind_of_mapping(mmap);

	if (kind == DSO_JITDUMP)
		return is_converted(records->files, mmap);
	return (kind == DSO_JIT || kind == DSO_ANONYMOUS ||
		starts_with(mmap->path, MEMFD_PREFIX)) &&
	       trim_anonymous(records, mmap, out);
}

static void follow_tasks(struct jit_records *records, const struct record *record)
{
	struct comm_record comm;
	struct task_record fork;

	if (record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC &&
	    comm_record__decode(record, &comm) && code_of(records, comm.pid))
		start_process(records, comm.pid);
	if (record->type != PERF_RECORD_FORK || !task_record__decode(record, &fork) ||
	    fork.pid == fork.parent_pid)
		return;

	const struct address_space *inherited = code_of(records, fork.parent_pid);

	if (inherited)
		address_space__copy(start_process(records, fork.pid), &records->history, inherited);
	else if (code_of(records, fork.pid))
		start_process(records, fork.pid);
}

static struct error *edit(void *state, const struct record *record, struct buf *out,
			  bool *is_replaced)
{
	struct jit_records *records = state;
	struct mmap_record mmap;

	if (record->time)
		add_functions(records, record->time - (record->type != PERF_RECORD_SAMPLE), out);
	follow_tasks(records, record);
	if ((record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2) &&
	    mmap_record__decode(record, &mmap) && !mmap.in_kernel)
		*is_replaced = edit_mapping(records, &mmap, out);
	return NULL;
}

struct record_editor jit_records__editor(struct jit_records *records)
{
	return (struct record_editor){ records, edit };
}

void jit_records__free(struct jit_records *records)
{
	hashmap__for_each(entry, &records->code)
		address_space__release(entry->pointer, &records->history);
	map_history__clear(&records->history);
	hashmap__free(&records->code);
}
