/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An open ELF file, compressed or not. It owns its libelf handle and all that is read from it.
 * libelf loads sections on first use, so even a const one serves one thread at a time.
 */
#pragma once

#include <gelf.h>
#include <sys/stat.h>

#include "base/build-id.h"
#include "base/error.h"
#include "base/vec.h"
#include "elf/segments.h"
#include "io/mapping.h"

struct elf_file {
	char *path;
	int fd;		  /* on the uncompressed bytes; -1 after elf_file__release_fd() */
	struct stat stat; /* of the file at ->path */
	bool is_copy;	  /* no change to that file reaches it */
	Elf *elf;
	GElf_Ehdr header;
	struct cursor bytes;
	struct build_id build_id;
	elf_segment_vec segments;
	/*
	 * Where each section of a relocatable file, which has no addresses, is taken to lie. Code
	 * comes first, laid out as the kernel lays out a module's.
	 */
	u64_vec section_addresses;
	size_t section_names;
	VEC(void *) buffers; /* that its sections have been unpacked into */
	/* Of a file with no section table: its own handle, and what ->elf reads. See segments.h. */
	Elf *without_sections;
	struct mapping view;
};

#define AUTO_ELF GUARD(elf_file__release)

struct error *elf_file__open(const char *path, struct elf_file **file);
/* Opens a copy of an image in memory, such as the vdso or an embedded file. */
struct error *elf_file__open_image(const char *name, struct cursor image, struct elf_file **file);
/* Closes the descriptor and keeps the contents, for callers that hold many files. */
void elf_file__release_fd(struct elf_file *file);
void elf_file__close(struct elf_file *file);
void elf_file__release(struct elf_file **file);

Elf_Scn *elf_file__find_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
const char *elf_file__section_name(const struct elf_file *file, size_t index);
/* The stored bytes of a section; empty if it is absent. */
struct cursor elf_file__section(const struct elf_file *file, const char *name);
struct cursor elf_file__section_at(const struct elf_file *file, size_t index);
u64 elf_file__section_address(const struct elf_file *file, size_t index);
/* The index of the loaded section that holds @address, or 0. */
size_t elf_file__section_of(const struct elf_file *file, u64 address);

/* False if it was written to since it was opened. Without its descriptor, its path is checked. */
bool elf_file__is_unchanged(const struct elf_file *file);
/* Copies the mapped pages and releases the descriptor. False if the file has already changed. */
bool elf_file__copy_to_memory(struct elf_file *file);
/* Unmaps what has been read until it is next touched. Its DWARF must not be open. It accepts NULL.
 */
void elf_file__drop_pages(const struct elf_file *file);
/* Makes a change to it an error of the run; see changed-files.h. */
void elf_file__watch(const struct elf_file *file);
/* Whether it is a kernel or a module. */
bool elf_file__is_kernel_code(const struct elf_file *file);
bool elf_file__has_symtab(const struct elf_file *file);
bool elf_file__has_dwarf(const struct elf_file *file);
/* False for a separate debug file, whose code sections are empty. */
bool elf_file__has_code(const struct elf_file *file);

bool elf_file__address_to_offset(const struct elf_file *file, u64 address, u64 *offset);
bool elf_file__offset_to_address(const struct elf_file *file, u64 offset, u64 *address);
/* The same for an offset in the program that @file is the separate debug file of. */
bool elf_file__program_offset_to_address(const struct elf_file *file, u64 offset, u64 *address);
/* Reads a number as wide as the file's addresses. */
u64 elf_file__word(const struct elf_file *file, struct cursor *at);
/* The @size bytes that are loaded at @address. */
struct cursor elf_file__read(const struct elf_file *file, u64 address, u64 size);
