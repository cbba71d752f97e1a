// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/section.h"

#include "base/text.h"
#include "probe/spec/spec.h"

#define KEYS "exec, module, inlines and force"
#define BOOLEANS "yes, no, true, false, on, off, 1 and 0"

struct parser {
	struct section *section;
	const char *name; /* as it was written */
	char *copy;	  /* which is cut up */
};

/* Adds the name, with a caret under what @at points to in the copy. */
static struct error *point_at(const struct parser *parser, const char *at, struct error *err)
{
	return error__append(err, "\n  %s\n  %*s^", parser->name, (int)(at - parser->copy), "");
}

static struct error *parse_boolean(const struct parser *parser, const char *key, const char *text,
				   bool *value)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (strcasecmp(text, words[i]) == 0) {
			*value = i % 2;
			return NULL;
		}
	}
	return point_at(
		parser, text,
		error__new("'%s' is no value for %s; the valid ones are " BOOLEANS, text, key));
}

static struct error *apply_setting(const struct parser *parser, char *setting)
{
	struct section *section = parser->section;
	const char *key = text__trim(strsep(&setting, "=")), *value = text__trim(setting);

	if (streq(key, "inlines") || streq(key, "force"))
		return parse_boolean(parser, key, value,
				     *key == 'i' ? &section->inlines : &section->force);
	if (!streq(key, "exec") && !streq(key, "module"))
		return point_at(parser, key,
				error__new("unknown key '%s'; the valid ones are " KEYS
					   ". If a source pattern follows, write its = as [=].",
					   key));
	if (!*value)
		return point_at(
			parser, value,
			error__new("%s needs a %s", key, *key == 'e' ? "path" : "name or a path"));
	*(*key == 'e' ? &section->executable : &section->module) = value;
	if (section->executable && section->module)
		return point_at(parser, key, error__new("exec and module cannot be used together"));
	return NULL;
}

static bool starts_with_assignment(const char *text)
{
	AUTO_FREE char *word = xstrndup(text, strcspn(text, "=;"));
	char *colon = strchr(word, ':');

	if (colon)
		*colon = '_';
	return text[strlen(word)] == '=' && probe__is_identifier(text__trim(word));
}

/* A semicolon may also start a source pattern, but what follows that is no assignment. */
static bool is_setting(const char *text)
{
	static const char *const keys[] = { "exec=", "module=", "inlines=", "force=" };
	const char *semicolon = strchr(text, ';');

	if (!semicolon || !starts_with_assignment(text))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (starts_with(text, keys[i]))
			return true;
	return starts_with_assignment(semicolon + 1);
}

static bool parse_libbpf_style(struct section *section, char *name, struct arena *arena)
{
	const char *kind = strsep(&name, "/");
	char *separator = name ? strrchr(name, *kind == 'u' ? ':' : '/') : NULL;

	if (!name)
		return false;
	if ((streq(kind, "tracepoint") || streq(kind, "tp")) && separator) {
		*separator = ':';
		section->tracepoint = name;
		return true;
	}
	if ((streq(kind, "uprobe") || streq(kind, "uretprobe")) && separator) {
		/* The path ends at the first colon, since a C++ name has its own. */
		section->executable = strsep(&name, ":");
	} else if (!streq(kind, "kprobe") && !streq(kind, "kretprobe")) {
		return false;
	}
	section->spec = arena__printf(arena, "%s%s", name, strstr(kind, "ret") ? "%return" : "");
	section->inlines = false;
	section->force = true;
	return true;
}

struct error *section__parse(struct section *section, const char *name, struct arena *arena)
{
	struct parser parser = { section, name, arena__strdup(arena, name) };
	char *rest = text__trim(parser.copy);

	section->is_libbpf_style = parse_libbpf_style(section, arena__strdup(arena, name), arena);
	if (section->is_libbpf_style)
		return NULL;
	for (; is_setting(rest); rest = text__trim(rest))
		TRY(apply_setting(&parser, strsep(&rest, ";")));
	if (starts_with_assignment(rest)) {
		section->spec = rest;
		return NULL;
	}
	if (!strchr(rest, ':') || strpbrk(rest, "=/; "))
		return point_at(
			&parser, rest,
			error__new(
				"expected [KEY=VALUE;]...EVENT=PROBE, SUBSYSTEM:EVENT, kprobe/FUNC, "
				"kretprobe/FUNC, uprobe/PATH:FUNC or tracepoint/SUBSYSTEM/EVENT"));
	if (strchr(name, ';'))
		return point_at(&parser, parser.copy, error__new("a tracepoint takes no settings"));
	section->tracepoint = rest;
	return NULL;
}
