/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "maps" section that libbpf dropped in 1.0. */
#pragma once

#include "elf/file.h"

/* Refuses an object that has one, with what to write in its place. */
struct error *legacy_maps__check(const struct elf_file *file);
