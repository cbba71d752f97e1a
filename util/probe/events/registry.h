/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The probes that kprobe_events and uprobe_events list. The registry starts zeroed and owns its
 * list.
 */
#pragma once

#include "sys/tracefs.h"

/* What kperf keeps about the events of this boot. */
#define REGISTRY_DIR "/run/kperf"

struct registered_probe {
	bool is_uprobe, is_return;
	const char *group, *event;
	const char *name; /* GROUP:EVENT */
	const char *path; /* a uprobe's real file */
	const char *location, *arguments;
	const char *line; /* which defines it again */
};

struct registry {
	struct tracefs tracefs;
	VEC(struct registered_probe) probes; /* an event with several sites is here once for each */
	struct arena arena;
};

#define AUTO_REGISTRY GUARD(registry__close)

struct error *registry__open(struct registry *registry);
/* Drops from the list the probes that are not in this program or module. Either may be NULL. */
void registry__filter(struct registry *registry, const char *executable, const char *module,
		      int namespace_pid);
bool registry__is_first_site(const struct registry *registry, const struct registered_probe *probe);
void registry__close(struct registry *registry);

static inline const char *registry__file(bool is_uprobe)
{
	return is_uprobe ? "uprobe_events" : "kprobe_events";
}

/* Deletes an event with all its sites. */
struct error *registry__delete(const struct registry *registry, bool is_uprobe, const char *group,
			       const char *event);

/*
 * tracefs splits a definition at white space and ends it at a #. For a path with those this makes
 * a link and gives its path, which the registry reads back as the real one. The caller frees it.
 */
struct error *registry__tracefs_path(const char *path, char **tracefs_path);
bool registry__is_tracefs_path(const char *path);
