/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A user's BPF object, whose programs decide which hits of their probes are kept. */
#pragma once

#include "base/text.h"
#include "bpf/compile.h"
#include "probe/definition/request.h"

/* A loaded program, and what it filters. */
struct attachment {
	const char *tracepoint; /* SUBSYSTEM:EVENT; NULL for a probe */
	size_t def;		/* the number of the probe's definition */
	const struct bpf_program *program;
	int fd;
};

/* It starts zeroed, and owns its programs and maps. */
struct object {
	struct bpf_object *bpf;
	struct elf_file *file;
	struct probe_defs *defs;
	VEC(struct attachment) attachments;
	struct error *failure; /* from inside libbpf's callback */
	char *log;
	struct probe_scope scope;
	struct probe_target target; /* of the latest section, while loading */
	struct arena arena;
};

static inline bool object__is_named_by(const char *text)
{
	return ends_with(text, ".c") || ends_with(text, ".o") || ends_with(text, ".bpf");
}

/*
 * Compiles it if it is C, adds the definitions of its probes to @defs and loads its programs.
 * @request has the defaults for those probes. The object is closed after a failure too.
 */
struct error *object__load(struct object *object, const char *path,
			   const struct clang_options *clang, const struct probe_request *request,
			   const struct cache *cache, struct probe_defs *defs);
void object__close(struct object *object);
