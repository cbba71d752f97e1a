/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads perfconfig files. A struct config starts zeroed and owns its strings. */
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

#define SYSTEM_CONFIG "/etc/perfconfig"
/* What may follow a backslash in a value, and what each stands for. */
#define CONFIG_ESCAPES "\"\\ntb"
#define CONFIG_ESCAPED "\"\\\n\t\b"

struct stat;

struct setting {
	const char *name; /* SECTION.KEY in lower case */
	const char *value;
	const char *origin; /* FILE:LINE */
	bool is_bare;	    /* the key has no "=" after it, and the value is "" */
	int first_line, last_line;
	const char *comment; /* what follows the value, or "" */
};

struct config_section {
	const char *name;
	int last_line; /* of its last setting, or of its header */
};

struct config {
	VEC(struct setting) settings;
	VEC(struct config_section) sections;
	struct arena arena;
	bool is_loaded, has_bad_line;
};

#define AUTO_CONFIG GUARD(config__free)

/* Reads $PERF_CONFIG if that is set, else /etc/perfconfig and then ~/.perfconfig; only once. */
struct error *config__load(struct config *config);
/* A missing file or a NULL @path adds nothing. At a bad line it warns and stops, as perf does. */
struct error *config__load_file(struct config *config, const char *path);
/* The path of ~/.perfconfig, or NULL if there is no home. */
const char *config__user_path(struct config *config);
struct error *config__read_text(const char *path, const struct stat *st, struct buf *text);
/* Whether it has only letters, digits, "-", "_" and ".", and is not empty. */
bool config__is_name(const char *name);
/* Adds the settings in @text, which it changes. */
struct error *config__parse(struct config *config, char *text, const char *file);
/* The last setting of that name, or NULL. */
const struct setting *config__get(const struct config *config, const char *name);
void config__free(struct config *config);

/* Takes true, yes, on, false, no, off and numbers. A bare key is true, an empty value false. */
bool setting__to_bool(const struct setting *setting, bool *value);
/* Puts the file, line and key before the message of @err, which may be NULL, and returns it. */
struct error *setting__blame(const struct setting *setting, struct error *err);

/* $HOME, or else the directory in the passwd entry, or NULL. */
const char *home_directory(void);
