/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The probes file of an entry, in perf's format: a line "%GROUP:EVENT=NAME" for an SDT marker or
 * "#SPEC" for an ordinary probe, each followed by its definitions. It starts zeroed and owns its
 * text.
 */
#pragma once

#include "base/buf.h"
#include "base/text.h"
#include "cache/cache.h"

struct cached_probe {
	bool is_marker;
	const char *spec;
	string_vec definitions; /* as tracefs takes them */
	string_vec warnings;	/* about a marker's operands; not stored */
};

struct probe_file {
	VEC(struct cached_probe) all;
	struct arena arena;
};

#define AUTO_PROBE_FILE GUARD(probe_file__free)

/* Adds what is in @text, which it changes. Lines that make no sense are skipped. */
void probe_file__parse(struct probe_file *file, char *text);
/* @entry is a path from the root. An entry without the file has no probes. */
void probe_file__read(struct probe_file *file, const struct cache *cache, const char *entry);
/* The probe with this spec, which is added if it is new. */
struct cached_probe *probe_file__get(struct probe_file *file, bool is_marker, const char *spec);
/* A probe with no definitions is left out. */
void probe_file__format(const struct probe_file *file, struct buf *out);
void probe_file__free(struct probe_file *file);

/* Reads an entry's file, lets @change alter it and writes it back, with other writers kept out. */
struct error *probe_file__update(const struct cache *cache, const char *entry,
				 void (*change)(struct probe_file *file, void *context),
				 void *context);

/* The parts of a definition. They are copies in @arena; ->path is NULL for a kprobe. */
struct definition_parts {
	bool is_return;
	const char *group, *event, *path, *location, *arguments;
};

bool definition__split(const char *line, bool is_uprobe, struct arena *arena,
		       struct definition_parts *parts);
