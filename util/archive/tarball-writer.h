/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes a tar file with libarchive. Its members are sorted by name, belong to root and are
 * private. Under SOURCE_DATE_EPOCH their times are fixed too, so only names and contents decide its
 * bytes.
 */
#pragma once

#include "base/text.h"
#include "io/mapping.h"
#include "io/progress.h"
#include "output/sink.h"

struct tarball_member {
	const char *name;
	const char *source;	 /* a file, a link, or a directory that goes in with its contents */
	const char *link_target; /* which a link gets in the archive; else NULL */
	bool is_compressed;

	struct stat stat;
	struct mapping contents;
};

typedef VEC(struct tarball_member) tarball_member_vec;

/* Maps the sources, which may then be removed, and adds what directories hold, named in @arena. */
struct error *tarball_members__load(tarball_member_vec *members, struct arena *arena);
void tarball_members__free(tarball_member_vec *members);

/* Sets *@date to SOURCE_DATE_EPOCH, or to -1 if that is unset or empty. */
struct error *tarball__source_date(time_t *date);
/*
 * Writes loaded members to the sink and finishes it, compressed as the ending of @name suggests.
 * @progress may be NULL.
 */
struct error *tarball__write(struct sink *sink, const char *name, const tarball_member_vec *members,
			     struct progress *progress);
