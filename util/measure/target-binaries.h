/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The binaries that a target will run, as far as that can be known in advance. */
#pragma once

#include "base/arena.h"
#include "event/target.h"

/* Appends the command with the libraries that it links to, and what running tasks have mapped. */
void target_binaries__list(const struct target *target, struct arena *arena, string_vec *paths);
