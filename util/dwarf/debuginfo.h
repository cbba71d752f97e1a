/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The DWARF of one binary. Nothing outside dwarf/ sees libdw. All that is handed out lives as long
 * as the debuginfo, which borrows its files. Every lookup may change it and the libelf handles of
 * those files, so the caller lets in one thread at a time.
 */
#pragma once

#include "arch/arch.h"
#include "dwarf/split-files.h"
#include "elf/file.h"

struct debuginfo;
struct name_index;

/* The dwz file that @file shares its DWARF with, if it has one. The path points into @file. */
bool debuginfo__shared_file(const struct elf_file *file, const char **path, struct build_id *id);

/* @shared is that dwz file. @binary, which may be @file or NULL, is asked for frame information. */
struct error *debuginfo__open(struct elf_file *file, struct elf_file *shared,
			      const struct elf_file *binary, struct debuginfo **info);
void debuginfo__close(struct debuginfo *info);

/* False if @file was surely not built with -gsplit-dwarf. */
bool debuginfo__may_be_split(const struct elf_file *file);
/* It borrows ->named, and copies the rest. */
void debuginfo__set_split_paths(struct debuginfo *info, const struct split_paths *paths);
/* Looks for every split unit, and gives the files that they are in. */
const split_file_vec *debuginfo__split_files(struct debuginfo *info);

/* A hash that identifies the debug file and its binary, whatever their build-ids. */
u64 debuginfo__fingerprint(struct debuginfo *info);
/* A .dwo file that has been needed and not found, or NULL. @info may be NULL. */
const char *debuginfo__missing_file(const struct debuginfo *info);
/* The index is borrowed too. */
void debuginfo__set_index(struct debuginfo *info, const struct name_index *index);
