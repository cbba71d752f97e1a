/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Finds the very file that a process mapped. */
#pragma once

#include "data/records.h"
#include "elf/file.h"

/*
 * Opens it, or returns NULL. The path in the record may by now be another file, or be another
 * file's in our mount namespace.
 */
struct elf_file *mapped_file__open(const struct mmap_record *mmap);
