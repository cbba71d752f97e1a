/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Tar files of cache entries, read and written by libarchive. */
#pragma once

#include "base/text.h"
#include "cache/cache.h"
#include "io/mapping.h"
#include "output/sink.h"

/* The members of an archive that has the recording too, named as perf names them. */
#define TARBALL_RECORDING "perf.data"
#define TARBALL_SYMBOLS "perf.symbols.tar.bz2"

struct tarball_member {
	const char *name;
	const char *source;	 /* a file, a link, or a directory that goes in with its contents */
	const char *link_target; /* which a link gets in the archive; else NULL */
	struct stat stat;
	struct mapping contents;
};

typedef VEC(struct tarball_member) tarball_member_vec;

/* Maps the sources, which may then be removed, and adds what directories hold, named in @arena. */
struct error *tarball_members__load(tarball_member_vec *members, struct arena *arena);
void tarball_members__free(tarball_member_vec *members);

/* Writes loaded members to the sink and finishes it, compressed as the ending of @name suggests. */
struct error *tarball__write(struct sink *sink, const char *name,
			     const tarball_member_vec *members);

bool tarball__recognises(const char *path);
/* Unpacks into the root of @into. A member that could lead out of it is refused. */
struct error *tarball__unpack(const char *path, const struct cache *into);
