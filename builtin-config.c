// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/intern.h"
#include "base/text.h"
#include "builtin.h"
#include "cli/config-edit.h"
#include "output/stdout.h"

typedef VEC(struct setting) setting_vec;

static void print_setting(const struct setting *setting, struct buf *out)
{
	if (!setting)
		return;
	buf__text(out, setting->name);
	buf__putc(out, '=');
	buf__text(out, setting->is_bare ? "true" : setting->value);
	buf__putc(out, '\n');
}

struct listed {
	u32 section, name; /* numbered as they first appear */
	const struct setting *last;
};

static int compare_listed(const void *left, const void *right)
{
	const struct listed *a = left, *b = right;

	return compare(a->section, b->section) ?: compare(a->name, b->name);
}

static void print_all(const struct config *config, struct buf *out)
{
	AUTO_INTERN struct intern_table sections = {}, names = {};
	AUTO_VEC VEC(struct listed) rows = {};

	vec__for_each(setting, &config->settings) {
		AUTO_FREE char *lower = text__lower(xstrdup(setting->name));
		u32 section = intern__add(&sections, lower, strcspn(lower, ".")), name;

		if (intern__insert(&names, lower, strlen(lower), &name))
			vec__push(&rows, { .section = section, .name = name });
		rows.items[name].last = setting;
	}
	vec__sort(&rows, compare_listed);
	vec__for_each(row, &rows)
		print_setting(row->last, out);
}

static struct error *parse_operands(const char **args, struct arena *arena, string_vec *queries,
				    setting_vec *changes)
{
	for (; *args; args++) {
		char *value = arena__strdup(arena, *args), *name = strsep(&value, "=");

		TRY(config__check_name(name));
		if (value && !*value)
			return error__usage("'%s' has no value", *args);
		if (value)
			vec__push(changes, { name, .value = value });
		else
			vec__push(queries, name);
	}
	return NULL;
}

struct error *cmd_config(const struct invocation *invocation)
{
	bool list = false, system = false, user = false;
	const struct option options[] = {
		OPT_FLAG('l', "list", &list, "print every setting (the default)"),
		OPT_FLAG(0, "system", &system, "read and write only " SYSTEM_CONFIG),
		OPT_FLAG(0, "user", &user, "read and write only ~/.perfconfig"),
		{},
	};
	AUTO_CONFIG struct config config = {};
	AUTO_VEC string_vec queries = {};
	AUTO_VEC setting_vec changes = {};
	AUTO_BUF struct buf out = {};

	TRY(command__parse(invocation, SYNTAX("kperf config [OPTIONS] [SECTION.KEY[=VALUE]]...",
					      options, OPERANDS_ANYWHERE)));
	if (system && user)
		return error__usage("choose one of --system and --user");
	if (list && *invocation->args)
		return error__usage("--list takes no operand");
	TRY(parse_operands(invocation->args, &config.arena, &queries, &changes));

	const char *named = user ? NULL : getenv("PERF_CONFIG");
	const char *path = system ? SYSTEM_CONFIG : (named ?: config__user_path(&config));

	if (changes.len && (!path || !*path))
		return error__new("there is no file to write: set HOME, or PERF_CONFIG to a path");
	TRY(changes.len ? config__write(path, changes.items, changes.len) : NULL);
	if (changes.len && !queries.len)
		return NULL;
	TRY(system || user ? config__load_file(&config, path) : config__load(&config));
	if (!queries.len)
		print_all(&config, &out);
	vec__for_each(name, &queries)
		print_setting(config__get(&config, *name), &out);
	TRY(buf__flush(&out));
	return config.has_bad_line ? error__exit(STATUS_FAILURE) : NULL;
}
