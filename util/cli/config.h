/* SPDX-License-Identifier: GPL-2.0-or-later */
/* perf's configuration files. The settings start zeroed and own their strings. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vec.h"

struct setting {
	const char *name; /* SECTION.KEY in lower case */
	const char *value;
	const char *origin; /* FILE:LINE */
};

struct config {
	VEC(struct setting) settings;
	struct arena arena;
};

#define AUTO_CONFIG GUARD(config__free)

/* Reads $PERF_CONFIG if that is set, else /etc/perfconfig and then ~/.perfconfig. */
struct error *config__load(struct config *config);
/* Adds the settings in @text, which it changes. */
struct error *config__parse(struct config *config, char *text, const char *file);
/* The last setting of that name, or NULL. */
const struct setting *config__get(const struct config *config, const char *name);
void config__free(struct config *config);

/* NULL if the user has none. */
const char *home_folder(void);
