// SPDX-License-Identifier: GPL-2.0-or-later
#include "elf/go-lines.h"

/* PCDATA_InlTreeIndex and FUNCDATA_InlTree. */
#define VALUES_OF_INLINING 2
#define DATA_OF_INLINING 3

#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_STACK_POINTER 2
#define FLAG_ASSEMBLY 4

#define INLINED_CALL_SIZE 16
#define INLINED_CALL_SIZE_1_18 20

struct function {
	u64 entry;
	u32 name, unit, start_line;
	u8 flags;
	u32 frame_sizes, files, lines, inlining; /* offsets of tables of values; 0 for none */
	u32 inlined_calls; /* an offset into the function data; all ones for none */
};

void go_lines__open(struct go_lines *lines, const struct elf_file *file)
{
	if (!go__find_table(file, &lines->table))
		return;
	lines->file = file;
	lines->function_data = go__function_data(file, &lines->table);
}

/* Of an array of 32-bit words; @absent if there is no such one. */
static u32 word_at(struct cursor words, u64 index, u32 absent)
{
	struct cursor word = cursor__slice(words, index * sizeof(u32), sizeof(u32));

	return word.left ? cursor__u32(&word) : absent;
}

static bool read_function(const struct go_table *table, u32 offset, struct function *function)
{
	struct cursor at = table->functions;

	cursor__bytes(&at, offset);
	function->entry = table->text + cursor__u32(&at);
	function->name = cursor__u32(&at);
	cursor__take_array(&at, 2, sizeof(u32)); /* its arguments and deferred calls */
	function->frame_sizes = cursor__u32(&at);
	function->files = cursor__u32(&at);
	function->lines = cursor__u32(&at);

	u32 table_count = cursor__u32(&at);

	function->unit = cursor__u32(&at);
	function->start_line = table->has_start_lines ? cursor__u32(&at) : 0;
	cursor__u8(&at); /* its kind */
	function->flags = cursor__u8(&at);
	cursor__u8(&at);

	u8 data_count = cursor__u8(&at);

	function->inlining =
		word_at(cursor__take_array(&at, table_count, sizeof(u32)), VALUES_OF_INLINING, 0);
	function->inlined_calls = word_at(cursor__take_array(&at, data_count, sizeof(u32)),
					  DATA_OF_INLINING, UINT32_MAX);
	return !at.overrun;
}

/* The index has pairs of offsets, of the code and of a description; then the end of the code. */
static bool find_function(const struct go_table *table, u64 address, struct function *function)
{
	u64 offset = address - table->text, at = 0;

	for (u64 left = table->count; left > 1; left -= left / 2)
		at += word_at(table->functions, 2 * (at + left / 2), 0) <= offset ? left / 2 : 0;
	return word_at(table->functions, 2 * at, 0) <= offset &&
	       offset < word_at(table->functions, 2 * at + 2, 0) &&
	       read_function(table, word_at(table->functions, 2 * at + 1, 0), function);
}

static u32 read_varint(struct cursor *at)
{
	u32 value = 0;

	for (u32 shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
		byte = cursor__u8(at);
		value |= (byte & 0x7f) << shift;
	}
	return value;
}

/* A table has pairs: a change of the value, in zigzag form, and how much code it then holds for. */
static s32 value_at(const struct go_table *table, u32 offset, const struct function *function,
		    u64 address)
{
	struct cursor at = table->values;
	u32 value = UINT32_MAX;

	cursor__bytes(&at, offset);
	for (u64 end = function->entry; offset && at.left;) {
		u32 change = read_varint(&at);

		if (!change && end != function->entry)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += (u64)read_varint(&at) * table->quantum;
		if (address < end)
			return (s32)value;
	}
	return -1;
}

/* A caller is in the same function and has a lower index, so following calls comes to an end. */
static bool is_outer_call(const struct go_table *table, const struct function *function, u64 site,
			  u32 index)
{
	struct function host;

	return find_function(table, site, &host) && host.entry == function->entry &&
	       host.inlining == function->inlining &&
	       value_at(table, function->inlining, function, site) < (s32)index;
}

static void read_inlined_call(const struct go_lines *lines, const struct function *function,
			      u32 index, struct go_frame *frame)
{
	bool is_new = lines->table.has_start_lines;
	u64 size = is_new ? INLINED_CALL_SIZE : INLINED_CALL_SIZE_1_18;
	struct cursor call = elf_file__read(
		lines->file, lines->function_data + function->inlined_calls + index * size, size);

	cursor__take_array(&call, is_new ? 1 : 3, sizeof(u32));

	const char *name = cursor__string_at(lines->table.names, cursor__u32(&call));
	u32 site = cursor__u32(&call);

	if (call.overrun || !name ||
	    !is_outer_call(&lines->table, function, function->entry + site, index))
		return;
	frame->name = name;
	frame->call = function->entry + site;
	frame->start_line = is_new ? cursor__u32(&call) : 0;
}

bool go_lines__find(const struct go_lines *lines, u64 address, struct go_frame *frame)
{
	const struct go_table *table = &lines->table;
	struct function function;

	if (!lines->file || !find_function(table, address, &function))
		return false;

	s32 file = value_at(table, function.files, &function, address),
	    line = value_at(table, function.lines, &function, address),
	    call = value_at(table, function.inlining, &function, address);

	if (file < 0 || line < 0)
		return false;
	*frame = (struct go_frame){
		.name = cursor__string_at(table->names, function.name),
		.file = cursor__string_at(
			table->files, word_at(table->units, (u64)function.unit + file, UINT32_MAX)),
		.line = line,
		.start_line = function.start_line,
	};
	if (call >= 0 && function.inlined_calls != UINT32_MAX && lines->function_data)
		read_inlined_call(lines, &function, call, frame);
	return frame->file;
}

bool go_lines__find_stack_use(const struct go_lines *lines, u64 address, struct go_stack_use *use)
{
	struct function function;

	if (!lines->file || !find_function(&lines->table, address, &function))
		return false;
	use->size = function.flags & FLAG_WRITES_STACK_POINTER && address != function.entry ?
			    -1 :
			    value_at(&lines->table, function.frame_sizes, &function, address);
	use->is_outermost = function.flags & FLAG_TOP_FRAME;
	use->is_assembly = function.flags & FLAG_ASSEMBLY;
	return true;
}
