// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/config.h"

#include <ctype.h>
#include <errno.h>
#include <pwd.h>
#include <unistd.h>

#include "io/file.h"
#include "io/log.h"
#include "io/trust.h"

#define CONFIG_MAX (1 << 20)

const char *home_directory(void)
{
	const char *home = getenv("HOME");

	if (home && *home)
		return home;

	const struct passwd *user = getpwuid(geteuid());

	return user ? user->pw_dir : NULL;
}

/* Takes out quotes and a trailing comment, in place. Returns false if a quote is left open. */
static bool unquote(char *value)
{
	char *out = value, *end = value;
	bool quoted = false;

	for (const char *in = value; *in && (quoted || (*in != '#' && *in != ';')); in++) {
		if (*in == '"') {
			quoted = !quoted;
			end = out;
			continue;
		}
		in += *in == '\\' && (in[1] == '"' || in[1] == '\\');
		*out++ = *in;
		if (quoted || !isspace((u8)*in))
			end = out;
	}
	*end = '\0';
	return !quoted;
}

struct error *config__parse(struct config *config, char *text, const char *file)
{
	const char *section = NULL;

	for (int number = 1; text; number++) {
		char *raw = strsep(&text, "\n"), *line = text__next_line(&raw), *close;

		if (line && *line == '[' && (close = strchr(line, ']'))) {
			*close = '\0';
			section = text__trim(line + 1);
			line = text__trim(close + 1);
		}
		if (!line || !*line || *line == '#' || *line == ';')
			continue;

		char *value = line, *key = text__clean_pasted(strsep(&value, "="));

		value = !value		   ? NULL :
			strchr(value, '"') ? text__trim(value) :
					     text__clean_pasted(value);
		if (!isalpha((u8)*key) || (!section && !strchr(key, '.')) ||
		    (value && !unquote(value)))
			return error__new("%s:%d: expected [SECTION] or KEY = VALUE", file, number);

		char *name = arena__printf(&config->arena, "%s%s%s", section ?: "",
					   section ? "." : "", key);

		for (char *c = name; *c; c++)
			*c = (char)tolower((u8)*c);
		vec__push(&config->settings,
			  { name, arena__strdup(&config->arena, value ?: ""),
			    arena__printf(&config->arena, "%s:%d", file, number), !value });
	}
	return NULL;
}

static struct error *load_file(struct config *config, const char *path)
{
	AUTO_BUF struct buf text = {};
	struct stat st;

	if (stat(path, &st) || !S_ISREG(st.st_mode))
		return NULL;
	/* Under sudo, HOME may be another user's, who must not choose root's cache or compiler. */
	if (!trust__owner(&st)) {
		log__warn("ignoring %s, which is owned by neither you nor root", path);
		return NULL;
	}
	if (st.st_size > CONFIG_MAX)
		return error__new("%s is larger than the limit of %d bytes", path, CONFIG_MAX);
	TRY(file__read_lines(path, &text));
	return config__parse(config, buf__string(&text), path);
}

struct error *config__load(struct config *config)
{
	if (config->is_loaded)
		return NULL;

	const char *chosen = getenv("PERF_CONFIG"), *home = home_directory();

	config->is_loaded = true;
	if (chosen)
		return load_file(config, chosen);
	TRY(load_file(config, "/etc/perfconfig"));
	return home ? load_file(config, arena__printf(&config->arena, "%s/.perfconfig", home)) :
		      NULL;
}

const struct setting *config__get(const struct config *config, const char *name)
{
	const struct setting *found = NULL;

	vec__for_each(setting, &config->settings)
		if (streq(setting->name, name))
			found = setting;
	return found;
}

void config__free(struct config *config)
{
	vec__free(&config->settings);
	arena__free(&config->arena);
}

bool setting__to_bool(const struct setting *setting, bool *value)
{
	static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
	u64 number = setting->is_bare;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		*value = i % 2;
		if (strcasecmp(setting->value, words[i]) == 0)
			return true;
	}
	if (*setting->value && !text__to_u64(setting->value, &number))
		return false;
	*value = number;
	return true;
}

struct error *setting__blame(const struct setting *setting, struct error *err)
{
	if (!err)
		return NULL;
	/* Status 129 is for mistakes in the command line. */
	err->status = STATUS_FAILURE;
	return error__prefix(err, "%s: bad %s", setting->origin, setting->name);
}
