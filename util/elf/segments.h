/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A section table for a program that has none, worked out from what the loader reads. */
#pragma once

#include "elf/file.h"

/*
 * If no section of @file is loaded, replaces ->elf by a view that has a section for each segment,
 * and those of the dynamic symbols. The file's bytes stay as they are.
 */
void segments__infer_sections(struct elf_file *file);
