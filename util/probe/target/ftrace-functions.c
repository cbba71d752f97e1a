// SPDX-License-Identifier: GPL-2.0-or-later
#include "probe/target/ftrace-functions.h"

#include <ctype.h>
#include <errno.h>

#include "base/pattern.h"
#include "base/suggest.h"
#include "elf/kallsyms.h"
#include "io/file.h"
#include "io/log.h"
#include "output/stdout.h"
#include "sys/kernel.h"

#define IN_MODULE ":mod:"

struct available {
	const char *name, *module;
};

struct available_list {
	struct buf text;
	VEC(struct available) all;
};

static void available_list__free(struct available_list *list)
{
	buf__free(&list->text);
	vec__free(&list->all);
}

#define AUTO_AVAILABLE GUARD(available_list__free)

/* A line is "NAME" or "NAME [MODULE]". */
static struct error *available_list__read(struct available_list *list, const struct tracefs *root)
{
	AUTO_FREE char *path = xasprintf("%s/available_filter_functions", root->root);

	if (!file__exists(path))
		return error__new(
			"this kernel cannot choose functions to trace (it needs CONFIG_DYNAMIC_FTRACE)");
	TRY(file__read(path, &list->text));
	for (char *rest = buf__string(&list->text), *line; (line = strsep(&rest, "\n"));) {
		const char *name = strsep(&line, " ");

		if (line && *line == '[')
			line++;
		if (*name && !starts_with(name, "__ftrace_invalid_address__"))
			vec__push(&list->all, { name, strsep(&line, "]") });
	}
	return NULL;
}

struct error *ftrace_functions__check_enabled(void)
{
	if (kernel__setting("ftrace_enabled", 1))
		return NULL;
	return error__new("kernel.ftrace_enabled is 0, so no function is traced. Set it to 1.");
}

struct error *function_patterns__check(const string_vec *patterns)
{
	vec__for_each(pattern, patterns) {
		const char *colon = strchr(*pattern, ':'), *module = "*";

		if (!**pattern || isdigit((u8) * *pattern) || **pattern == '!' ||
		    strpbrk(*pattern, " \t\n\v\f\r,") ||
		    (colon && (!skip_prefix(colon, IN_MODULE, &module) || !*module ||
			       strpbrk(module, ":!"))))
			return error__usage(
				"'%s' is not a function, a glob or GLOB:mod:MODULE; repeat the option for several",
				*pattern);
	}
	return NULL;
}

static bool matches(const char *pattern, const char *name, const char *module)
{
	const char *colon = strchr(pattern, ':');

	if (!colon)
		return glob__matches(pattern, name);
	if (!module || !glob__matches(colon + strlen(IN_MODULE), module))
		return false;

	AUTO_FREE char *glob = xstrndup(pattern, colon - pattern);

	return !*glob || glob__matches(glob, name);
}

bool function_patterns__match(const string_vec *patterns, const char *name, const char *module)
{
	vec__for_each(pattern, patterns)
		if (matches(*pattern, name, module))
			return true;
	return false;
}

/* ftrace knows a function by only one of its names. The result is in @list, or NULL. */
static const char *find_other_name(const struct available_list *list, const char *name)
{
	AUTO_KALLSYMS struct kallsyms kallsyms = {};

	if (failed(kallsyms__read(&kallsyms, KALLSYMS_PATH)) || kallsyms.hidden)
		return NULL;

	const struct raw_symbol *named = kallsyms__find(&kallsyms.symbols, name);

	vec__for_each(symbol, &kallsyms.symbols) {
		if (!named || symbol->address != named->address)
			continue;
		vec__for_each(function, &list->all)
			if (!function->module && streq(function->name, symbol->name))
				return function->name;
	}
	return NULL;
}

static struct error *require(const struct available_list *list, const char *pattern)
{
	struct suggestions near = { .typed = pattern };
	AUTO_FREE char *clones = xasprintf("%s.", pattern);

	vec__for_each(function, &list->all)
		if (matches(pattern, function->name, function->module))
			return NULL;
	vec__for_each(function, &list->all)
		if (starts_with(function->name, clones))
			return error__new(
				"the compiler has renamed '%s'; use '%s*' for '%s' and its like",
				pattern, clones, function->name);

	const char *other_name = find_other_name(list, pattern);

	if (other_name)
		return error__new("ftrace knows '%s' only by its other name; use '%s'", pattern,
				  other_name);
	vec__for_each(function, &list->all)
		suggestions__consider(&near, function->name);
	return error__append(
		suggestions__offer(&near, "", error__new("ftrace has no function '%s'", pattern)),
		"\nIt lacks those that are inlined, notrace or in a module that is not loaded. 'kperf ftrace -F' lists the others.");
}

static struct error *require_one(const struct tracefs *root, const char *pattern)
{
	AUTO_AVAILABLE struct available_list list = {};

	return available_list__read(&list, root) ?: require(&list, pattern);
}

static struct error *check_traced(const struct available_list *list, const char *option,
				  const char *pattern, const string_vec *untraced)
{
	const char *hidden = NULL;
	bool any_is_traced = false;

	vec__for_each(function, &list->all) {
		if (!matches(pattern, function->name, function->module))
			continue;
		if (function_patterns__match(untraced, function->name, function->module))
			hidden = function->name;
		else
			any_is_traced = true;
	}
	if (!any_is_traced)
		return error__usage(
			"%s '%s' would have no effect, since -N hides all that it names", option,
			pattern);
	if (hidden)
		log__warn("%s '%s' has no effect on the functions that -N hides, such as %s",
			  option, pattern, hidden);
	return NULL;
}

struct error *ftrace_functions__require(const struct tracefs *root, const char *option,
					const string_vec *patterns, const string_vec *untraced)
{
	AUTO_AVAILABLE struct available_list list = {};

	TRY(patterns->len ? available_list__read(&list, root) : NULL);
	vec__for_each(pattern, patterns)
		TRY(require(&list, *pattern) ?: check_traced(&list, option, *pattern, untraced));
	return NULL;
}

struct error *ftrace_functions__write(const struct tracefs *root, const struct tracefs *dir,
				      const char *list, const string_vec *patterns)
{
	vec__for_each(pattern, patterns) {
		/* The kernel takes any module's name, and waits for it to be loaded. */
		TRY(strchr(*pattern, ':') ? require_one(root, *pattern) : NULL);
		log__debug("%s/%s += %s", dir->root, list, *pattern);

		int code = tracefs__command(dir, list, *pattern);

		if (!code)
			continue;
		TRY(require_one(root, *pattern));
		return error__new("cannot write '%s' to %s/%s: %s", *pattern, dir->root, list,
				  strerror(code));
	}
	return NULL;
}

struct error *ftrace_functions__print(const struct tracefs *root, const char *filter)
{
	AUTO_AVAILABLE struct available_list list = {};
	AUTO_BUF struct buf out = {};
	bool any = false;

	TRY(pattern__check(filter));
	TRY(available_list__read(&list, root));
	vec__for_each(function, &list.all) {
		if (strchr(filter, ':') ?
			    !strstr(filter, IN_MODULE) ||
				    !matches(filter, function->name, function->module) :
			    !pattern__matches(filter, function->name, NULL))
			continue;
		any = true;
		buf__puts(&out, function->name);
		if (function->module)
			buf__printf(&out, " [%s]", function->module);
		buf__putc(&out, '\n');
		TRY(buf__flush_if_full(&out));
	}
	if (!any)
		log__warn("no function matches '%s'", filter);
	return buf__flush(&out);
}
