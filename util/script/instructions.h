/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The instruction and the source line at a location. Each struct starts zeroed below the gap. */
#pragma once

#include "base/intern.h"
#include "io/source-file.h"
#include "script/names.h"

#define MAX_INSTRUCTION_SIZE 15

struct decoded {
	u8 bytes[MAX_INSTRUCTION_SIZE];
	u8 size; /* 0 if the code is not to be had, or does not decode */
	bool always_branches, is_known;
};

struct instructions {
	const struct address_names *names;

	VEC(struct decoded) by_location;
	struct intern_table missing; /* the paths of the dsos whose code was not found */
};

/* It warns once of each binary that is missing. */
struct decoded instructions__at(struct instructions *instructions, u32 location);
/* Appends "insn: 48 89 e5". */
void decoded__print_bytes(const struct decoded *code, struct buf *out);
void instructions__free(struct instructions *instructions);

struct source_lines {
	struct locations *locations;

	struct intern_table paths;
	VEC(struct source_file) files; /* by path; no lines if it cannot be read */
	struct hashmap last;	       /* by tid: the path and the line that it printed last */
};

/* Appends the location's line of source, unless that is the last that this thread has printed. */
void source_lines__print(struct source_lines *sources, s32 tid, u32 location, struct buf *out);
void source_lines__free(struct source_lines *sources);
