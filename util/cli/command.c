// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/command.h"

#include "base/suggest.h"
#include "base/text.h"
#include "cli/completion.h"
#include "cli/help.h"
#include "io/log.h"
#include "output/stdout.h"

#define MIN_ABBREVIATION 3

static struct error *run_subcommand(const struct invocation *invocation,
				    const struct command *command, const char **args, void *parent)
{
	struct invocation child = *invocation;

	/* The log names the command until the program ends, and this arena lasts as long. */
	child.name = arena__printf(&invocation->globals->config.arena, "%s%s%s", invocation->name,
				   *invocation->name ? " " : "", command->name);
	child.args = args;
	child.parent = parent;
	if (!child.query)
		log__set_command(child.name);
	return command->run(&child);
}

static struct error *refuse_subcommand(const struct invocation *invocation,
				       const struct command *command)
{
	const char *typed = *invocation->args, *name = invocation->name;
	struct suggestions near = { .typed = typed };

	if (!typed)
		return error__usage("name a command; -h lists them");
	for (; command->name; command++)
		suggestions__consider(&near, command->name);
	if (!near.count)
		return error__new("'%s' is not a command; 'kperf help%s%s' lists them", typed,
				  *name ? " " : "", name);
	return suggestions__offer(&near, "", error__new("'%s' is not a command", typed));
}

const struct command *command__find(const struct command *commands, const char *word)
{
	const struct command *found = NULL;
	size_t count = 0;

	for (const struct command *command = commands; word && command->name; command++) {
		if (streq(command->name, word))
			return command;
		if (strlen(word) >= MIN_ABBREVIATION && starts_with(command->name, word)) {
			found = command;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

struct error *command__dispatch(const struct invocation *invocation, const struct syntax *syntax,
				void *parent)
{
	const char **args = invocation->args;
	const struct command *command = command__find(syntax->subcommands, *args);

	/* kperf's own commands are spelt in full. */
	if (command && (*invocation->name || streq(command->name, *args)))
		return run_subcommand(invocation, command, args + 1, parent);
	return refuse_subcommand(invocation, syntax->subcommands);
}

static struct error *dump_subcommands(const struct invocation *invocation,
				      const struct command *command)
{
	for (; command && command->name; command++) {
		struct error *err = run_subcommand(invocation, command, invocation->args, NULL);

		if (err && err->status)
			return err;
		error__free(err);
	}
	return NULL;
}

static struct error *answer_query(const struct invocation *invocation, const struct syntax *syntax,
				  const struct arguments *arguments)
{
	AUTO_BUF struct buf out = {};

	if (invocation->query && syntax->subcommands && arguments->operands)
		return command__dispatch(invocation, syntax, NULL);
	if (invocation->query != QUERY_COMPLETE && !arguments->wants_help && arguments->operands)
		return error__usage("unexpected argument '%s'; name one command",
				    *invocation->args);
	if (invocation->query == QUERY_COMPLETE)
		completion__describe(syntax, arguments, invocation->partial_word, &out);
	else if (invocation->query == QUERY_DUMP)
		help__dump(syntax, invocation->name, &out);
	else
		help__describe(syntax, invocation->name, &out);
	TRY(buf__flush(&out));
	if (invocation->query == QUERY_DUMP)
		TRY(dump_subcommands(invocation, syntax->subcommands));
	return error__exit(0);
}

/* The last use of an option such as --format, or NULL. */
static const struct option_use *find_format(const struct arguments *arguments)
{
	const struct option_use *format = NULL;

	vec__for_each(use, &arguments->uses)
		if (use->option->replaces_text)
			format = use;
	return format;
}

static bool is_given(const struct arguments *arguments, const char *name)
{
	vec__for_each(use, &arguments->uses)
		if (name && use->option->name && streq(use->option->name, name))
			return true;
	return false;
}

/* The command has not applied -q yet, but a warning about the file must obey it. */
static struct error *load_config(struct config *config, const struct arguments *arguments)
{
	enum log_level level =
		log__swap_level(is_given(arguments, "quiet") ? LOG_LEVEL_QUIET : LOG_LEVEL_NORMAL);
	struct error *err = config__load(config);

	log__swap_level(level);
	return err;
}

static struct error *apply_settings(const struct arguments *arguments, struct config *config)
{
	bool is_text = !find_format(arguments);

	vec__for_each(row, &arguments->options) {
		const struct option *option = *row;

		if (!option->key || (option->text_only && !is_text) ||
		    is_given(arguments, option->name))
			continue;
		TRY(load_config(config, arguments));

		const struct setting *setting = config__get(config, option->key);

		TRY(setting ? option__apply_setting(option, setting) : NULL);
	}
	return NULL;
}

static struct error *apply_uses(const struct arguments *arguments)
{
	const struct option_use *format = find_format(arguments);

	vec__for_each(use, &arguments->uses) {
		if (use->option->given)
			*use->option->given = true;
		TRY(use->negated ? option__negate(use->option, use->spelled) :
				   option__set(use->option, use->spelled, use->argument));
	}
	vec__for_each(use, &arguments->uses)
		if (format && use->option->text_only)
			return error__usage("--%s is for the text report, not for --%s %s",
					    use->option->name, format->option->name,
					    format->argument);
	return NULL;
}

static struct error *check_allowed(const struct arguments *arguments, const char *subcommand,
				   const char *const *allowed)
{
	vec__for_each(use, &arguments->uses) {
		const char *const *name = allowed;

		while (*name && !streq(*name, use->option->name ?: ""))
			name++;
		if (!*name)
			return error__usage("%s does not apply before '%s'", use->spelled,
					    subcommand);
	}
	return NULL;
}

struct error *command__parse(const struct invocation *invocation, const struct syntax *syntax)
{
	return command__parse_except(invocation, syntax, NULL, NULL);
}

struct error *command__parse_except(const struct invocation *invocation,
				    const struct syntax *syntax, const char *subcommand,
				    const char *const *allowed)
{
	AUTO_ARGUMENTS struct arguments arguments = {};
	AUTO_ERROR struct error *err = arguments__scan(&arguments, syntax, invocation->args);

	/* A line that is still being typed may lack a value, or have a mistake. */
	if (err && invocation->query != QUERY_COMPLETE)
		return take(err);
	if (invocation->query || arguments.wants_help)
		return answer_query(invocation, syntax, &arguments);
	if (subcommand && command__find(syntax->subcommands, *invocation->args) ==
				  command__find(syntax->subcommands, subcommand))
		TRY(check_allowed(&arguments, subcommand, allowed));
	TRY(apply_settings(&arguments, &invocation->globals->config));
	return apply_uses(&arguments);
}

struct error *command__parse_preset(const struct invocation *invocation,
				    const struct syntax *syntax, const struct option *own)
{
	AUTO_VEC option_vec taken = {}, all = {};
	AUTO_VEC VEC(struct option) rows = {};

	if (!own)
		return command__parse(invocation, syntax);
	options__flatten(own, &taken);
	options__flatten(syntax->options, &all);
	vec__for_each(row, &all) {
		vec__push(&rows, **row);
		for (size_t i = 0; i < taken.len && rows.len > taken.len; i++)
			if (taken.items[i]->letter == (*row)->letter)
				vec__last(&rows)->letter = 0;
	}
	vec__push(&rows, {});
	TRY(command__parse(invocation,
			   SYNTAX(syntax->usage, rows.items, .operands = syntax->operands)));
	if (syntax->operands != OPERANDS_ARE_COMMAND || !*invocation->args ||
	    **invocation->args != '-')
		return NULL;
	/* The settings have been applied. */
	rows.len = 0;
	for (size_t i = taken.len; i < all.len; i++) {
		vec__push(&rows, *all.items[i]);
		vec__last(&rows)->key = NULL;
	}
	vec__push(&rows, {});
	return command__parse(invocation,
			      SYNTAX(syntax->usage, rows.items, .operands = syntax->operands));
}
