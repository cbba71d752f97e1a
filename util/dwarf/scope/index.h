/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The name index: every function that was compiled, and each place where it is compiled or inlined.
 * It is one block of bytes, the same in memory and in its file: the header, the three arrays and
 * the names. A name_index is a view of such a block.
 */
#pragma once

#include "base/buf.h"
#include "base/cursor.h"

#define INDEX_MAGIC 0x324958465245504bULL /* "KPERFXI2" */

struct index_header {
	u64 magic;
	u64 checksum;	 /* of all that follows it */
	u64 fingerprint; /* of the DWARF that it was made from */
	u64 unit_count, instance_count, function_count, names_size;
};

struct instance {
	u64 entry; /* of a dropped one: the number of the function that held it, or UINT64_MAX */
	u64 die;
	u32 unit;
	u16 is_inlined;
	u16 is_piece; /* a part that the compiler split off and then inlined back */
};

struct indexed_function {
	u32 name; /* mangled if it has such a name */
	u32 file; /* see name_index__hash_file() */
	u32 line;
	u32 first, count; /* its instances */
	u32 dropped; /* after those: copies that the linker threw away, or folded into others */
};

struct name_index {
	struct index_header header;
	const u64 *units; /* the offsets of their DIEs */
	const struct instance *instances;
	const struct indexed_function *functions;
	const char *names;
};

/* Returns false for bytes that are damaged, of another version, or made from other DWARF. */
bool name_index__open(struct name_index *index, struct cursor bytes, u64 fingerprint);
/* Fills in the checksum of a block that has just been built. */
void name_index__set_checksum(struct buf *block);
/* A hash of a source file's base name. */
u32 name_index__hash_file(const char *path);

#define name_index__for_each(function, index)                              \
	for (const struct indexed_function *function = (index)->functions; \
	     function < (index)->functions + (index)->header.function_count; function++)

#define function__for_each_instance(instance, index, function)                         \
	for (const struct instance *instance = (index)->instances + (function)->first; \
	     instance < (index)->instances + (function)->first + (function)->count; instance++)
