/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Changes settings in a perfconfig file, and leaves all else in it as it is. */
#pragma once

#include "cli/config.h"

/* Refuses what is no SECTION.KEY. */
struct error *config__check_name(const char *name);
/*
 * Applies all the settings or none. The file keeps its mode and owner, and a symlink to it stays
 * one. Only ->name and ->value are read.
 */
struct error *config__write(const char *path, const struct setting *settings, size_t count);
