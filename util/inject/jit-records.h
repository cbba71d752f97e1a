/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * inject --jit, second step: puts the mappings of the ELF files among a recording's records. It
 * starts zeroed except for ->files.
 */
#pragma once

#include "inject/jit-files.h"
#include "inject/rewrite.h"

struct jit_records {
	const struct jit_files *files;

	size_t next;	     /* in the files' mappings */
	struct hashmap code; /* by pid: an address_space with the functions that are mapped */
	struct map_history history;
};

struct record_editor jit_records__editor(struct jit_records *records);
void jit_records__free(struct jit_records *records);
