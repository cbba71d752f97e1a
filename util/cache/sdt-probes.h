/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A binary's SDT markers as uprobe definitions. */
#pragma once

#include "cache/probe-file.h"

/* Adds a probe for each marker, with a definition for each of its sites. @path goes into those. */
void sdt_probes__read(const struct elf_file *binary, const char *path, struct probe_file *probes);
