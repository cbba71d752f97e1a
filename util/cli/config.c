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

struct parser {
	struct config *config;
	char *rest;
	int line;
	const char *file, *section;
};

static char *next_line(struct parser *parser)
{
	char *raw = strsep(&parser->rest, "\n");

	parser->line++;
	return text__next_line(&raw);
}

static bool starts_comment(char c)
{
	return c == '#' || c == ';';
}

/* What a backslash makes of @c, or 0 if both stand for themselves. */
static char unescape(char c)
{
	const char *found = strchr(CONFIG_ESCAPES, c);

	return found ? CONFIG_ESCAPED[found - CONFIG_ESCAPES] : '\0';
}

/* Each run of white space outside quotes is one space. Returns false if a quote is left open. */
static bool parse_value(struct parser *parser, const char *in, struct setting *setting)
{
	AUTO_BUF struct buf value = {};
	bool quoted = false, has_space = false;

	for (; *in && (quoted || !starts_comment(*in)); in++) {
		while (streq(in, "\\") && parser->rest) {
			char *line = strsep(&parser->rest, "\n");

			line[strcspn(line, "\r")] = '\0';
			in = line;
			parser->line++;
		}
		if (!*in || (!quoted && starts_comment(*in)))
			break;
		if (!quoted && isspace((u8)*in)) {
			has_space = value.len;
			continue;
		}
		buf__puts(&value, has_space ? " " : "");
		has_space = false;
		if (*in == '"')
			quoted = !quoted;
		else if (*in == '\\' && unescape(in[1]))
			buf__putc(&value, unescape(*++in));
		else
			buf__putc(&value, *in);
	}
	setting->value = arena__strdup(&parser->config->arena, buf__string(&value));
	setting->comment = arena__strdup(&parser->config->arena, in);
	return !quoted;
}

bool config__is_name(const char *name)
{
	for (const char *c = name; *c; c++)
		if (!isalnum((u8)*c) && !strchr("-_.", *c))
			return false;
	return *name;
}

static bool parse_setting(struct parser *parser, char *line)
{
	struct arena *arena = &parser->config->arena;
	char *end = line + strcspn(line, "=#;"), *value = end + (*end == '=');
	char *key = text__lower(text__clean_pasted(arena__copy(arena, line, end - line)));
	struct setting setting = {
		.name = parser->section ? arena__printf(arena, "%s.%s", parser->section, key) : key,
		.origin = arena__printf(arena, "%s:%d", parser->file, parser->line),
		.is_bare = value == end,
		.first_line = parser->line,
	};

	if (!isalpha((u8)*key) || !config__is_name(key) || !strchr(setting.name, '.') ||
	    !parse_value(parser, strchr(value, '"') ? value : text__clean_pasted(value), &setting))
		return false;
	setting.last_line = parser->line;
	vec__push(&parser->config->settings, setting);
	if (parser->section)
		vec__last(&parser->config->sections)->last_line = parser->line;
	return true;
}

/* [NAME "PART"] is the section NAME.PART. Moves @line to what follows the header. */
static bool parse_header(struct parser *parser, char **line)
{
	char *part = strsep(line, "]") + 1;
	char *name = text__lower(text__clean_pasted(strsep(&part, "\"")));

	if (!*line || !config__is_name(name))
		return false;
	parser->section = part ? arena__printf(&parser->config->arena, "%s.%.*s", name,
					       (int)strcspn(part, "\""), part) :
				 arena__strdup(&parser->config->arena, name);
	vec__push(&parser->config->sections, { parser->section, parser->line });
	*line = text__trim(*line);
	return true;
}

static bool parse_line(struct parser *parser, char *line)
{
	if (*line == '[' && !parse_header(parser, &line))
		return false;
	return !*line || starts_comment(*line) || parse_setting(parser, line);
}

struct error *config__parse(struct config *config, char *text, const char *file)
{
	struct parser parser = { config, text, .file = file };

	while (parser.rest) {
		char *line = next_line(&parser);

		if (line && !parse_line(&parser, line))
			return error__new("%s:%d: expected [SECTION] or KEY = VALUE", file,
					  parser.line);
	}
	return NULL;
}

struct error *config__read_text(const char *path, const struct stat *st, struct buf *text)
{
	if (st->st_size > CONFIG_MAX)
		return error__new("%s is larger than the limit of %d bytes", path, CONFIG_MAX);
	return file__read_raw_lines(path, text);
}

struct error *config__load_file(struct config *config, const char *path)
{
	AUTO_BUF struct buf text = {};
	struct stat st;

	if (!path || stat(path, &st) || !S_ISREG(st.st_mode))
		return NULL;
	/* Under sudo, HOME may be another user's, who must not choose root's cache or compiler. */
	if (!trust__owner(&st)) {
		log__warn("ignoring %s, which is owned by neither you nor root", path);
		return NULL;
	}
	TRY(config__read_text(path, &st, &text));

	AUTO_ERROR struct error *err = config__parse(config, buf__string(&text), path);

	if (err)
		log__warn("%s; ignoring the rest of the file", err->message);
	config->has_bad_line |= err != NULL;
	return NULL;
}

const char *config__user_path(struct config *config)
{
	const char *home = home_directory();

	return home ? arena__printf(&config->arena, "%s/.perfconfig", home) : NULL;
}

static bool is_turned_on(const char *variable)
{
	bool on;

	return setting__to_bool(&(struct setting){ .value = getenv(variable) ?: "" }, &on) && on;
}

struct error *config__load(struct config *config)
{
	if (config->is_loaded)
		return NULL;
	config->is_loaded = true;
	if (getenv("PERF_CONFIG"))
		return config__load_file(config, getenv("PERF_CONFIG"));
	if (!is_turned_on("PERF_CONFIG_NOSYSTEM"))
		TRY(config__load_file(config, SYSTEM_CONFIG));
	if (!is_turned_on("PERF_CONFIG_NOGLOBAL"))
		TRY(config__load_file(config, config__user_path(config)));
	return NULL;
}

const struct setting *config__get(const struct config *config, const char *name)
{
	const struct setting *found = NULL;

	vec__for_each(setting, &config->settings)
		if (!strcasecmp(setting->name, name))
			found = setting;
	return found;
}

void config__free(struct config *config)
{
	vec__free(&config->settings);
	vec__free(&config->sections);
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
	if (*setting->value && !text__to_u64(setting->value, &number) &&
	    !text__to_size(setting->value + (*setting->value == '-'), &number))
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
