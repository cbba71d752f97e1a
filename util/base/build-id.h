/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The build-id of an ELF file. A plain value; size 0 means unknown. */
#pragma once

#include "base/cursor.h"

/* The longest build-id whose hex form fits in NAME_MAX. */
#define BUILD_ID_MAX 127
/* perf.data has room for this many bytes, and truncates a longer build-id. */
#define BUILD_ID_RECORDED_MAX 20

struct build_id {
	u8 size;
	u8 bytes[BUILD_ID_MAX];
};

struct build_id_text {
	char text[BUILD_ID_MAX * 2 + 1];
};

struct build_id build_id__of(const void *bytes, size_t size);
struct build_id_text build_id__format(const struct build_id *id);
#define build_id__hex(id) (build_id__format(id).text)
/* Of as much of it as perf.data holds. */
u64 build_id__hash(const struct build_id *id);
bool build_id__parse(const char *hex, struct build_id *id);

/* Recorded for a file that could not be identified: all zeroes, which match no file. */
#define BUILD_ID_UNKNOWN ((struct build_id){ .size = BUILD_ID_RECORDED_MAX })
bool build_id__is_known(const struct build_id *id);
/* A synthetic build-id for a file that has none: a hash of its contents, then a magic number. */
struct build_id build_id__of_contents(const u64 hash[2]);
bool build_id__is_of_contents(const struct build_id *id);
/* Compares a file's build-id with one from perf.data, which may be truncated or zero-padded. */
bool build_id__matches(const struct build_id *recorded, const struct build_id *actual);

/* Finds NT_GNU_BUILD_ID in ELF notes, as in a note section or in /sys/kernel/notes. */
bool build_id__from_notes(struct cursor notes, struct build_id *id);
