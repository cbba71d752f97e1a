/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Opens the running kernel's vdso images as ELF files. */
#pragma once

#include "binary/dso.h"

/* Opens the one that has the dso's name, or returns NULL. It need not be the recorded build-id. */
struct elf_file *vdso__open(const struct dso *dso);
