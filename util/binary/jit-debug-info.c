// SPDX-License-Identifier: GPL-2.0-or-later
#include "binary/jit-debug-info.h"

#include "base/buf.h"
#include "base/text.h"

/* V8 and LLVM add the offset that the code had in the files of early versions of perf. */
#define ELF_HEADER_BIAS 0x40
#define V8_HEADER_PADDING 0xdeadbeef
#define SAME_FILE "\xff"
/* Node 20 writes a script's name after freeing it, by when malloc() has reused this much. */
#define FREED_BYTES 16
/* The pointer that malloc() puts there can pass for a text of this many bytes. */
#define POINTER_BYTES 6

/* V8 calls code "KIND:NAME SCRIPT:LINE:COLUMN". Gives the script, or NULL; the caller frees it. */
static char *script_of(const char *name)
{
	const char *start = strchr(name, ' ');
	const char *column = start ? strrchr(start, ':') : NULL;
	const char *line = column ? memrchr(start, ':', column - start) : NULL;

	return line ? xstrndup(start + 1, line - start - 1) : NULL;
}

static u32 find_shared_lengths(struct cursor records)
{
	char first[FREED_BYTES + 1][FREED_BYTES + 1] = {};
	struct jitdump_record record;
	u32 shared = 0;

	while (jitdump__next(&records, &record)) {
		bool is_load = record.kind == JIT_CODE_LOAD && !record.body.overrun;
		AUTO_FREE char *script = is_load ? script_of(record.name) : NULL;
		size_t length = script ? strlen(script) : 0;

		if (!length || length > FREED_BYTES)
			continue;
		if (!*first[length])
			memcpy(first[length], script, length);
		shared |= (u32)!streq(first[length], script) << length;
	}
	return shared;
}

/* Those two describe a function from its first byte, so the lowest offset is the bias. */
struct jit_debug_info jit_debug_info__of(struct cursor dump)
{
	struct jitdump_header header = {};
	struct jitdump_record record;
	u64 lowest = UINT64_MAX;

	jitdump__read_header(&dump, &header);
	if (header.padding == V8_HEADER_PADDING)
		return (struct jit_debug_info){ ELF_HEADER_BIAS, .is_from_v8 = true,
						find_shared_lengths(dump) };
	while (jitdump__next(&dump, &record)) {
		u64 start = cursor__u64(&record.body), count = cursor__u64(&record.body);
		u64 first = cursor__u64(&record.body);

		if (record.kind == JIT_CODE_DEBUG_INFO && count && !record.body.overrun)
			lowest = min(lowest, first - start);
	}
	return (struct jit_debug_info){ .bias = lowest == ELF_HEADER_BIAS ? ELF_HEADER_BIAS : 0 };
}

static bool is_file_name(const char *name)
{
	AUTO_BUF struct buf escaped = {};

	buf__text(&escaped, name);
	return *name && escaped.len == strlen(name);
}

/* Nothing is left of a short name but its length, so no other script may have that. */
static const char *read_short_name(const struct jit_debug_info *info, struct cursor *body,
				   const char *script)
{
	size_t length = strlen(script);
	struct cursor freed = *body;
	const char *name = cursor__string(body);

	if (freed.left <= length || freed.next[length] ||
	    (!body->overrun &&
	     (streq(name, script) || (strlen(name) > POINTER_BYTES && is_file_name(name)))))
		return name;
	cursor__bytes(&freed, length + 1);
	*body = freed;
	return info->shared_lengths & 1U << length ? "" : script;
}

/* A name that is no text, but is as long as @script and ends like it, is that one. */
static const char *read_file_name(const struct jit_debug_info *info, struct cursor *body,
				  const char *script)
{
	size_t size = script ? strlen(script) + 1 : 0;

	if (size && size <= FREED_BYTES + 1)
		return read_short_name(info, body, script);
	if (!size || size > body->left ||
	    memcmp(body->next + FREED_BYTES, script + FREED_BYTES, size - FREED_BYTES) != 0)
		return cursor__string(body);

	const char *name = (const char *)cursor__bytes(body, size);

	return strlen(name) == size - 1 && is_file_name(name) ? name : script;
}

static int compare_lines(const void *left, const void *right)
{
	const struct jit_line *a = left, *b = right;

	return compare(a->offset, b->offset) ?: compare(a->index, b->index);
}

bool jit_debug_info__parse(const struct jit_debug_info *info, struct cursor body,
			   const struct jitdump_record *load, struct arena *arena,
			   jit_line_vec *lines)
{
	AUTO_FREE char *script = info->is_from_v8 ? script_of(load->name) : NULL;
	const char *file = "";

	if (cursor__u64(&body) != load->start)
		return false;
	/* For its baseline code, "JS:^NAME", V8 gives offsets in the bytecode. */
	if (info->is_from_v8 && starts_with(strchrnul(load->name, ':'), ":^"))
		return true;
	for (u64 count = cursor__u64(&body); count; count--) {
		u64 offset = cursor__u64(&body) - load->start - info->bias;
		u32 number = cursor__u32(&body);

		cursor__u32(&body); /* the discriminator */

		const char *name = read_file_name(info, &body, script);

		if (!body.overrun && !streq(name, SAME_FILE) && !streq(name, file))
			file = is_file_name(name) ? arena__strdup(arena, name) : "";
		if (body.overrun || offset > load->size || !*file) {
			lines->len = 0;
			return false;
		}
		if (offset < load->size)
			vec__push(lines, { offset, number, lines->len, file });
	}
	vec__sort(lines, compare_lines);
	return !body.overrun;
}
