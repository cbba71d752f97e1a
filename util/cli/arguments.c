// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/arguments.h"

#include <sys/stat.h>

#include "base/suggest.h"
#include "base/text.h"

static void add_files(struct arguments *arguments, struct option_use use, const char ***rest)
{
	vec__push(&arguments->uses, use)->argument = NULL;
	vec__push(&arguments->uses, use);
	for (struct stat st; **rest && ***rest != '-' && !lstat(**rest, &st);)
		vec__push(&arguments->uses, use)->argument = *(*rest)++;
}

/* Takes the option's value from *@rest when none was attached. */
static struct error *add_use(struct arguments *arguments, struct option_use use, const char ***rest)
{
	const struct option *option = use.option;
	const char *next = **rest;

	if (option->refusal)
		return error__usage("option %s is not supported: %s", use.spelled, option->refusal);
	if (option->argument && !use.negated && !use.argument) {
		if (!next && !option->attached)
			arguments->awaits_value = option;
		if (next && !option->attached && !(option->fallback && *next == '-'))
			use.argument = *(*rest)++;
		else if (option->fallback)
			use.argument = option->fallback;
		else
			return error__usage("option %s needs a value: <%s>", use.spelled,
					    option__argument(option, &arguments->arena));
	}
	if (option->if_repeated && !use.negated)
		vec__for_each(earlier, &arguments->uses)
			if (earlier->option == option && !earlier->negated)
				return error__usage("option %s is given twice: %s", use.spelled,
						    option->if_repeated);
	if (option->takes_files && !use.negated)
		add_files(arguments, use, rest);
	else
		vec__push(&arguments->uses, use);
	return NULL;
}

static const struct option *find_exact(const struct arguments *arguments, char letter,
				       const char *name)
{
	vec__for_each(option, &arguments->options)
		if (letter ? (*option)->letter == letter : streq((*option)->name ?: "-", name))
			return *option;
	return NULL;
}

static struct error *scan_letters(struct arguments *arguments, const char *word, const char ***rest)
{
	for (const char *letter = word + 1; *letter; letter++) {
		struct option_use use = { find_exact(arguments, *letter, NULL),
					  .spelled = arena__printf(&arguments->arena, "-%c",
								   *letter) };

		if (!use.option && *letter == 'h') {
			arguments->wants_help = true;
			break;
		}
		if (!use.option)
			return error__usage("unknown option '%s'; -h lists the options",
					    use.spelled);
		if (use.option->argument && letter[1])
			use.argument = letter + 1 + (use.option->attached && letter[1] == '=');
		TRY(add_use(arguments, use, rest));
		if (use.option->argument)
			break;
	}
	return NULL;
}

static char *negation_of(const char *name)
{
	return starts_with(name, "no-") ? xstrdup(name + 3) : xasprintf("no-%s", name);
}

static struct error *refuse_long(const struct arguments *arguments, const char *name)
{
	struct suggestions near = { .typed = name };

	vec__for_each(option, &arguments->options)
		if ((*option)->name && !(*option)->refusal)
			suggestions__consider(&near, (*option)->name);
	if (!near.count)
		return error__usage("unknown option '--%s'; -h lists the options", name);
	return suggestions__offer(&near, "--", error__usage("unknown option '--%s'", name));
}

struct error *arguments__find_long(const struct arguments *arguments, const char *name,
				   struct option_use *found)
{
	struct option_use rival = {};

	*found = (struct option_use){ .option = find_exact(arguments, 0, name) };
	if (!found->option && starts_with(name, "no-no-"))
		*found = (struct option_use){ find_exact(arguments, 0, name + 3), .negated = true };
	if (found->option)
		return NULL;
	vec__for_each(option, &arguments->options) {
		if ((*option)->refusal)
			continue;
		for (int negated = 0; (*option)->name && negated < 2; negated++) {
			struct option_use use = { *option, .negated = negated };
			AUTO_FREE char *form =
				negated ? negation_of((*option)->name) : xstrdup((*option)->name);

			if (streq(form, name)) {
				*found = use;
				return NULL;
			}
			if (starts_with(form, name) && (!negated || starts_with(name, "no-")))
				*(found->option ? &rival : found) = use;
		}
	}
	if (rival.option)
		return error__usage("option '--%s' is ambiguous: it could be --%s or --%s", name,
				    found->option->name, rival.option->name);
	return found->option ? NULL : refuse_long(arguments, name);
}

static struct error *scan_long(struct arguments *arguments, const char *word, const char ***rest)
{
	const char *equals = strchrnul(word, '=');
	const char *spelled = arena__copy(&arguments->arena, word, equals - word);
	struct option_use use;

	if (streq(word, "--help") && !find_exact(arguments, 0, "help")) {
		arguments->wants_help = true;
		return NULL;
	}
	TRY(arguments__find_long(arguments, spelled + 2, &use));
	if (*equals && (use.negated || !use.option->argument) && !use.option->refusal)
		return error__usage("option %s takes no value", spelled);
	use.spelled = spelled;
	use.argument = *equals ? equals + 1 : NULL;
	return add_use(arguments, use, rest);
}

static bool continue_list(struct arguments *arguments, const char *word)
{
	for (size_t i = arguments->uses.len; i--;) {
		struct option_use use = arguments->uses.items[i];

		if (use.option->takes_more && !use.negated) {
			use.argument = word;
			vec__push(&arguments->uses, use);
			return true;
		}
	}
	return false;
}

struct error *arguments__scan(struct arguments *arguments, const struct syntax *syntax,
			      const char **args)
{
	options__flatten(syntax->options, &arguments->options);
	for (const char **rest = args; *rest && !arguments->wants_help;) {
		const char *word = *rest++;

		if (arguments->options_ended || word[0] != '-' || !word[1]) {
			if (continue_list(arguments, word))
				continue;
			if (syntax->leading_operand && !arguments->options_ended) {
				vec__push(&arguments->uses, { syntax->leading_operand,
							      .spelled = word, .argument = word });
				continue;
			}
			if (syntax->operands == OPERANDS_NONE)
				return error__usage("unexpected argument '%s'; -h shows the usage",
						    word);
			args[arguments->operands++] = word;
			arguments->options_ended |= syntax->operands == OPERANDS_ARE_COMMAND;
		} else if (streq(word, "--")) {
			arguments->options_ended = true;
		} else if (word[1] == '-') {
			TRY(scan_long(arguments, word, &rest));
		} else if (strlen(word) > 4 && find_exact(arguments, 0, word + 1)) {
			return error__usage("unknown option '%s'; did you mean '-%s'?", word, word);
		} else {
			TRY(scan_letters(arguments, word, &rest));
		}
	}
	args[arguments->operands] = NULL;
	return NULL;
}

void arguments__free(struct arguments *arguments)
{
	vec__free(&arguments->options);
	vec__free(&arguments->uses);
	arena__free(&arguments->arena);
}
