/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Identifies the build of a program or module that a probe's offsets were computed for. A plain
 * value.
 */
#pragma once

#include "probe/definition/definition.h"
#include "probe/target/target.h"

struct probe_build {
	const char *module; /* its name; NULL for a program, and for the core kernel */
	const char *path;   /* which opens its file; NULL if there is none */
	const char *name;   /* a program's path as its processes know it */
	const char *link; /* the path that was given for it, if that went through a symbolic link */
	const char *id;	  /* a module's build-id in hex, which may be empty */
	u64 fingerprint;  /* of the file */
	u64 modified;	  /* a program's mtime, in nanoseconds */
	u64 device, inode; /* of a program: the kernel ties a uprobe to these, not to the path */
	u64 load;	   /* of a module probed by address: tells its loads apart */
};

/* The build that a definition was just made for, from @scope. Strings go into @arena. */
struct probe_build probe_build__of(const struct probe_def *def, const struct probe_scope *scope,
				   struct arena *arena);
/* Whether two definitions come from one spec and lie in one program or module. */
bool probe_def__shares_target(const struct probe_def *a, const struct probe_def *b);
/* The same, whichever specs they come from. */
bool probe_def__shares_binary(const struct probe_def *a, const struct probe_def *b);
/* The build at a path. Without the file, ->inode is 0. */
struct probe_build probe_build__of_program(const char *path, struct arena *arena);
/* The build-id of the module that is loaded, in hex, or NULL if none of that name is. */
const char *probe_build__loaded_id(const char *module, struct arena *arena);

/*
 * Sets *@reason to why a probe for @build would now be wrong, or to NULL, and *@current to the
 * target that has taken its place. @pids may be NULL, or are the only processes that matter.
 */
struct error *probe_build__check(const struct probe_build *build, const int_vec *pids,
				 struct arena *arena, const char **reason,
				 struct probe_scope *current);
