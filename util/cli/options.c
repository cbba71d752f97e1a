// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.h"

#include "base/buf.h"
#include "base/suggest.h"
#include "base/text.h"
#include "output/stdout.h"

#define HELP_COLUMN 30

static void describe(struct buf *out, const struct option *option)
{
	size_t start = out->len;

	if (option->letter)
		buf__printf(out, "    -%c%s", option->letter, option->name ? ", " : "");
	else
		buf__fill(out, ' ', 8);
	if (option->name)
		buf__printf(out, "--%s", option->name);
	if (option->argument)
		buf__printf(out,
			    option->attached ? "[=<%s>]" :
			    option->fallback ? " [<%s>]" :
					       " <%s>",
			    option->argument);
	if (out->len - start + 2 > HELP_COLUMN) {
		buf__putc(out, '\n');
		start = out->len;
	}
	buf__fill(out, ' ', HELP_COLUMN - (out->len - start));
	buf__printf(out, "%s\n", option->help);
}

static struct error *print_help(const struct syntax *syntax)
{
	AUTO_BUF struct buf out = {};
	AUTO_FREE char *forms = xstrdup(syntax->usage);
	char *rest = forms;

	for (const char *form; (form = text__next_line(&rest));)
		buf__printf(&out, "%s %s\n", out.len ? "   or:" : "Usage:", form);
	buf__putc(&out, '\n');
	for (const struct option *option = syntax->options; option->type; option++)
		describe(&out, option);
	return buf__flush(&out) ?: error__exit(0);
}

static bool parse_percent(const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	return end != text && (!*end || streq(end, "%")) && *percent >= 0 && *percent <= 100;
}

static struct error *store(const struct option *option, const char *spelled, const char *argument)
{
	u64 number;

	switch (option->type) {
	case OPTION_FLAG:
		*(bool *)option->value = true;
		break;
	case OPTION_CHOICE:
		*(enum choice *)option->value = CHOICE_YES;
		break;
	case OPTION_PERCENT:
		if (!parse_percent(argument, option->value))
			return error__usage("option %s takes a percentage from 0 to 100, not '%s'",
					    spelled, argument);
		break;
	case OPTION_COUNT:
		++*(unsigned int *)option->value;
		break;
	case OPTION_NUMBER:
		if (!text__to_u64(argument, option->value))
			return error__usage("option %s takes a whole number, not '%s'", spelled,
					    argument);
		break;
	case OPTION_PID:
		if (!text__to_u64(argument, &number) || !number || number > INT32_MAX)
			return error__usage("option %s takes a process id, not '%s'", spelled,
					    argument);
		*(int *)option->value = (int)number;
		break;
	case OPTION_STRING:
		*(const char **)option->value = argument;
		break;
	case OPTION_LIST:
		vec__push((string_vec *)option->value, argument);
		break;
	default:
		return option->callback(option->value, argument);
	}
	return NULL;
}

static struct error *negate(const struct option *option, const char *spelled)
{
	if (option->type == OPTION_FLAG)
		*(bool *)option->value = false;
	else if (option->type == OPTION_CHOICE)
		*(enum choice *)option->value = CHOICE_NO;
	else if (option->type == OPTION_COUNT)
		*(unsigned int *)option->value = 0;
	else if (option->type == OPTION_STRING)
		*(const char **)option->value = NULL;
	else
		return error__usage("there is no option %s: --%s cannot be negated", spelled,
				    option->name);
	return NULL;
}

/* Applies an option, taking its argument from *@rest when none was attached. */
static struct error *apply(const struct option *option, const char *spelled, const char *argument,
			   const char ***rest)
{
	const char *next = **rest;

	if (!option->argument)
		return store(option, spelled, "");
	if (!argument && next && !option->attached && !(option->fallback && *next == '-'))
		argument = *(*rest)++;
	if (!argument && !option->fallback)
		return error__usage("option %s needs a value: <%s>", spelled, option->argument);
	return store(option, spelled, argument ?: option->fallback);
}

static struct error *parse_letters(const struct syntax *syntax, const char *word,
				   const char ***rest)
{
	for (const char *letter = word + 1; *letter; letter++) {
		const struct option *option = syntax->options;
		const char spelled[] = { '-', *letter, '\0' };

		while (option->type && option->letter != *letter)
			option++;
		if (!option->type && *letter == 'h')
			return print_help(syntax);
		if (!option->type)
			return error__usage("unknown option '%s'; -h lists the options", spelled);
		if (option->given)
			*option->given = true;
		if (option->argument)
			return apply(option, spelled,
				     letter[1] ?
					     letter + 1 + (option->attached && letter[1] == '=') :
					     NULL,
				     rest);
		TRY(apply(option, spelled, NULL, rest));
	}
	return NULL;
}

struct match {
	const struct option *option;
	bool negated;
};

static char *opposite(const char *name)
{
	return starts_with(name, "no-") ? xstrdup(name + 3) : xasprintf("no-%s", name);
}

static struct error *find_long(const struct syntax *syntax, const char *name, struct match *found)
{
	struct suggestions near = { .typed = name };
	struct match rival = {};

	for (const struct option *option = syntax->options; option->type; option++) {
		for (int negated = 0; option->name && negated < 2; negated++) {
			AUTO_FREE char *form =
				negated ? opposite(option->name) : xstrdup(option->name);

			if (streq(form, name)) {
				*found = (struct match){ option, negated };
				return NULL;
			}
			if (starts_with(form, name) && (!negated || starts_with(name, "no-")))
				*(found->option ? &rival : found) =
					(struct match){ option, negated };
		}
	}
	if (rival.option)
		return error__usage("option '--%s' is ambiguous: it could be --%s or --%s", name,
				    found->option->name, rival.option->name);
	if (found->option)
		return NULL;
	for (const struct option *option = syntax->options; option->type; option++)
		if (option->name)
			suggestions__consider(&near, option->name);
	if (!near.count)
		return error__usage("unknown option '--%s'; -h lists the options", name);
	return suggestions__offer(&near, "--", error__usage("unknown option '--%s'", name));
}

static struct error *parse_long(const struct syntax *syntax, const char *word, const char ***rest)
{
	const char *equals = strchrnul(word, '=');
	AUTO_FREE char *spelled = xstrndup(word, equals - word);
	struct match match = {};

	/* Only the dispatcher, which has no usage, handles --help itself. */
	if (streq(word, "--help") && *syntax->usage)
		return print_help(syntax);
	TRY(find_long(syntax, spelled + 2, &match));
	if (*equals && (match.negated || !match.option->argument))
		return error__usage("option %s takes no value", spelled);
	if (match.option->given)
		*match.option->given = true;
	if (match.negated)
		return negate(match.option, spelled);
	return apply(match.option, spelled, *equals ? equals + 1 : NULL, rest);
}

/* Whether a word such as -stdio is a long option that lost a dash. */
static bool lacks_a_dash(const struct syntax *syntax, const char *word)
{
	for (const struct option *option = syntax->options; option->type; option++)
		if (option->name && strlen(word) > 4 && streq(option->name, word + 1))
			return true;
	return false;
}

struct error *options__parse(const struct syntax *syntax, const char **args)
{
	const char **rest = args, **operand = args;

	for (bool ended = false; *rest;) {
		const char *word = *rest++;

		if (ended || word[0] != '-' || !word[1]) {
			if (syntax->operands == OPERANDS_NONE)
				return error__usage("unexpected argument '%s'; -h shows the usage",
						    word);
			*operand++ = word;
			ended |= syntax->operands == OPERANDS_ARE_COMMAND;
		} else if (streq(word, "--")) {
			ended = true;
		} else if (word[1] == '-') {
			TRY(parse_long(syntax, word, &rest));
		} else if (lacks_a_dash(syntax, word)) {
			return error__usage("unknown option '%s'; did you mean '-%s'?", word, word);
		} else {
			TRY(parse_letters(syntax, word, &rest));
		}
	}
	*operand = NULL;
	return NULL;
}
