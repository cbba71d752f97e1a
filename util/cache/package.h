/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which package would bring a binary's debug information. */
#pragma once

#include "cache/search.h"

/* A sentence that says what to install or how to build. The caller frees it. */
char *package__advice(const struct search *search);
