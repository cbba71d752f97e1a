// SPDX-License-Identifier: GPL-2.0-or-later
#include "cli/options.h"

#include "base/buf.h"
#include "base/suggest.h"
#include "base/text.h"
#include "io/log.h"

void options__flatten(const struct option *table, option_vec *rows)
{
	for (; table && table->type; table++)
		if (table->type == OPTION_GROUP)
			options__flatten(table->value, rows);
		else
			vec__push(rows, table);
}

static void join_values(const struct option *option, const char *separator, const char *last,
			struct buf *out)
{
	for (const char *const *value = option->values; *value; value++) {
		if (out->len)
			buf__puts(out, value[1] ? separator : last);
		buf__puts(out, *value);
	}
}

const char *option__argument(const struct option *option, struct arena *arena)
{
	AUTO_BUF struct buf values = {};

	if (option->type != OPTION_ENUM)
		return option->argument;
	join_values(option, "|", "|", &values);
	return arena__strdup(arena, buf__string(&values));
}

static struct error *refuse(const char *subject, const char *expected, const char *text)
{
	return error__usage("%s takes %s, not '%s'", subject, expected, text);
}

static struct error *set_enum(const struct option *option, const char *subject, const char *text)
{
	struct suggestions near = { .typed = text };
	AUTO_BUF struct buf allowed = {};

	for (int i = 0; *text && option->values[i]; i++) {
		if (!streq(option->values[i], text))
			continue;
		if (option->size == sizeof(bool))
			*(bool *)option->value = i;
		else
			*(int *)option->value = i;
		return NULL;
	}
	for (const char *const *value = option->values; *value; value++)
		if (**value)
			suggestions__consider(&near, *value);
	join_values(option, ", ", " or ", &allowed);
	return suggestions__offer(&near, "", refuse(subject, buf__string(&allowed), text));
}

struct error *option__parse_percent(const char *subject, const char *text, double *percent)
{
	char *end;

	*percent = strtod(text, &end);
	if (end != text && (!*end || streq(end, "%")) && *percent >= 0 && *percent <= 100)
		return NULL;
	return refuse(subject, "a percentage from 0 to 100", text);
}

static bool is_flag(const struct option *option)
{
	return option->type == OPTION_FLAG || option->type == OPTION_CHOICE ||
	       option->type == OPTION_COUNT;
}

static void set_flag(const struct option *option, bool on)
{
	if (option->type == OPTION_FLAG)
		*(bool *)option->value = on != option->inverted;
	else if (option->type == OPTION_CHOICE)
		*(enum choice *)option->value = on ? CHOICE_YES : CHOICE_NO;
	else
		*(unsigned int *)option->value = on ? *(unsigned int *)option->value + 1 : 0;
}

static struct error *set_value(const struct option *option, const char *subject, const char *text)
{
	u64 number;

	switch (option->type) {
	case OPTION_PERCENT:
		return option__parse_percent(subject, text, option->value);
	case OPTION_NUMBER:
		return text__to_u64(text, option->value) ? NULL :
							   refuse(subject, "a whole number", text);
	case OPTION_PID:
		if (!text__to_u64(text, &number) || !number || number > INT32_MAX)
			return refuse(subject, "a process id", text);
		*(int *)option->value = (int)number;
		return NULL;
	case OPTION_STRING:
		*(const char **)option->value = text;
		return NULL;
	case OPTION_LIST:
		vec__push((string_vec *)option->value, text);
		return NULL;
	case OPTION_ENUM:
		return set_enum(option, subject, text);
	default:
		return option->callback(option->value, text);
	}
}

struct error *option__set(const struct option *option, const char *spelled, const char *argument)
{
	AUTO_FREE char *subject = xasprintf("option %s", spelled);

	if (!is_flag(option))
		return set_value(option, subject, argument);
	set_flag(option, true);
	return NULL;
}

struct error *option__negate(const struct option *option, const char *spelled)
{
	if (is_flag(option))
		set_flag(option, false);
	else if (option->type == OPTION_STRING)
		*(const char **)option->value = NULL;
	else
		return error__usage("there is no option %s: --%s cannot be negated", spelled,
				    option->name);
	return NULL;
}

struct error *option__apply_setting(const struct option *option, const struct setting *setting)
{
	bool on;

	if (!is_flag(option))
		return setting__blame(setting, set_value(option, "it", setting->value));
	if (setting__to_bool(setting, &on))
		set_flag(option, on != option->key_inverted);
	else
		log__warn("%s: ignoring %s, which takes true or false, not '%s'", setting->origin,
			  setting->name, setting->value);
	return NULL;
}
