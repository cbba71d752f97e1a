/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The identity of one build of a binary. A plain value; size 0 means unknown. */
#pragma once

#include "base/cursor.h"

/* The longest whose hex digits still make a file name. */
#define BUILD_ID_MAX 127
/* perf.data has room for this many bytes, and cuts a longer build-id. */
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
bool build_id__parse(const char *hex, struct build_id *id);

/* A recording gives all zeroes for a file that it could not identify, so that none stands in. */
#define BUILD_ID_UNKNOWN ((struct build_id){ .size = BUILD_ID_RECORDED_MAX })
bool build_id__is_known(const struct build_id *id);
/* What stands in for the build-id of a file that has none: a hash of its contents, and a mark. */
struct build_id build_id__of_contents(const u64 hash[2]);
bool build_id__is_of_contents(const struct build_id *id);
/* Whether @actual is the build that a recording calls @recorded, which may be cut or padded. */
bool build_id__matches(const struct build_id *recorded, const struct build_id *actual);

/* Looks through ELF notes, as in a note section or in /sys/kernel/notes. */
bool build_id__from_notes(struct cursor notes, struct build_id *id);
