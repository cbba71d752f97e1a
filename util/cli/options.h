/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A command's table of options and subcommands. It is the one source for parsing, -h, completion
 * and the check against the manual. A row points at the variable that it sets, and a string that
 * is stored there points into argv or into the configuration.
 */
#pragma once

#include "cli/config.h"

/* For a flag whose default depends on the input. */
enum choice {
	CHOICE_DEFAULT,
	CHOICE_YES,
	CHOICE_NO
};

enum option_type {
	OPTION_END,
	OPTION_GROUP,	/* a nested table */
	OPTION_FLAG,	/* bool */
	OPTION_CHOICE,	/* enum choice */
	OPTION_COUNT,	/* unsigned int, one more for each use */
	OPTION_NUMBER,	/* u64 */
	OPTION_PERCENT, /* double */
	OPTION_PID,	/* int */
	OPTION_STRING,	/* const char * */
	OPTION_LIST,	/* string_vec, one item for each use */
	OPTION_ENUM,	/* an enum or a bool: the index in ->values */
	OPTION_CALLBACK,
	OPTION_REFUSED, /* one of perf's that kperf does not have */
};

struct option {
	enum option_type type;
	char letter;	  /* or 0 */
	const char *name; /* or NULL */
	void *value;
	size_t size; /* of an OPTION_ENUM's variable */
	/* The name of the value in -h; NULL for a flag. "events" and "dir" also complete. */
	const char *argument;
	const char *help;
	const char *refusal; /* why, for an OPTION_REFUSED */
	struct error *(*callback)(void *value, const char *argument);

	/* The attributes, which may follow the help text in any OPT_ macro. */
	const char *fallback; /* makes the value optional */
	bool attached;	      /* an optional value counts only as --name=VALUE */
	/* All that an OPTION_ENUM takes; for other types, what completion offers. "" is skipped. */
	const char *const *values;
	const char *key;    /* the setting of ~/.perfconfig that gives the default */
	bool inverted;	    /* the flag's variable is true when it is off */
	bool key_inverted;  /* the setting's "true" turns the flag off */
	bool text_only;	    /* with ->replaces_text given, it is refused and its ->key unread */
	bool replaces_text; /* it chooses other output than text, as --format does */
	bool takes_more;    /* each operand that follows an OPTION_LIST is one more of its values */
	/*
	 * Each existing file that follows the value of an OPTION_LIST is one more, as after a glob
	 * that the shell has expanded. A NULL in the list comes before the values of each use.
	 */
	bool takes_files;
	const char *if_repeated; /* why a second use is refused; else the last one counts */
	bool *given;		 /* set if the option is on the command line */
};

#define OPTION_TYPED(type_, c_type, letter_, name_, value_, argument_, ...) \
	{                                                                   \
		.type = (type_), .letter = (letter_), .name = (name_),      \
		.value = _Generic(value_, c_type                            \
				  : (value_)),                              \
		.argument = (argument_), .help = __VA_ARGS__                \
	}

/* (letter, name, &variable, help, attributes...) */
#define OPT_FLAG(letter, name, value, ...) \
	OPTION_TYPED(OPTION_FLAG, bool *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_CHOICE(letter, name, value, ...) \
	OPTION_TYPED(OPTION_CHOICE, enum choice *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_COUNT(letter, name, value, ...) \
	OPTION_TYPED(OPTION_COUNT, unsigned int *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_PERCENT(letter, name, value, ...) \
	OPTION_TYPED(OPTION_PERCENT, double *, letter, name, value, "percent", __VA_ARGS__)
#define OPT_PID(letter, name, value, ...) \
	OPTION_TYPED(OPTION_PID, int *, letter, name, value, "pid", __VA_ARGS__)

/* (letter, name, &variable, argument, help, attributes...) */
#define OPT_NUMBER(...) OPTION_TYPED(OPTION_NUMBER, u64 *, __VA_ARGS__)
#define OPT_STRING(...) OPTION_TYPED(OPTION_STRING, const char **, __VA_ARGS__)
#define OPT_LIST(...) OPTION_TYPED(OPTION_LIST, string_vec *, __VA_ARGS__)

#define OPT_ENUM(letter, name, value, names, ...)                                     \
	OPTION_TYPED(OPTION_ENUM, default, letter, name, value, "value", __VA_ARGS__, \
		     .values = (names), .size = sizeof(*(value)))
#define OPT_CALLBACK(letter, name, function, value, argument, ...)                         \
	OPTION_TYPED(OPTION_CALLBACK, default, letter, name, value, argument, __VA_ARGS__, \
		     .callback = (function))
#define VALUES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* It is in neither -h nor the completions. Documentation/from-perf.md must list it. */
#define OPT_REFUSED(letter_, name_, reason)                                                       \
	{                                                                                         \
		.type = OPTION_REFUSED, .letter = (letter_), .name = (name_), .refusal = (reason) \
	}

#define NO_TRACE_DECODING "kperf does not decode hardware traces, such as Intel PT's"
#define NO_OBJDUMP "kperf disassembles by itself, and runs no objdump"

/* Rows that several commands share, as one row. */
#define OPT_GROUP(...)                                                                \
	{                                                                             \
		.type = OPTION_GROUP, .value = ((struct option[]){ __VA_ARGS__, {} }) \
	}

/* A setting of ~/.perfconfig that has no option of its own. @type_ is FLAG, STRING and so on. */
#define OPT_SETTING(type_, key_, value_, ...)                             \
	{                                                                 \
		.type = OPTION_##type_, .key = (key_), .value = (value_), \
		.size = sizeof(*(value_)), __VA_ARGS__                    \
	}

struct invocation;

struct command {
	const char *name;
	struct error *(*run)(const struct invocation *invocation);
	const char *summary;
};

struct syntax {
	const char *usage;	      /* a line for each form */
	const struct option *options; /* ends with {}; may be NULL */
	enum {
		OPERANDS_NONE,
		OPERANDS_ANYWHERE,
		OPERANDS_ARE_COMMAND, /* a workload or a subcommand: the first ends the options */
	} operands;
	const struct command *subcommands; /* ends with {}; may be NULL */
	/* With OPERANDS_ARE_COMMAND: each word before "--" is a value of this, not the command. */
	const struct option *leading_operand;
};

#define SYNTAX(...) (&(const struct syntax){ .usage = __VA_ARGS__ })

typedef VEC(const struct option *) option_vec;

/* Appends the rows of @table, with those of each group in its place. */
void options__flatten(const struct option *table, option_vec *rows);
/* The name of the value in -h; NULL for a flag. "events" and "dir" also complete. */
const char *option__argument(const struct option *option, struct arena *arena);

/* These set the option's variable. Errors name the option as it was @spelled. */
struct error *option__set(const struct option *option, const char *spelled, const char *argument);
struct error *option__negate(const struct option *option, const char *spelled);
struct error *option__apply_setting(const struct option *option, const struct setting *setting);

/* For callbacks. An error says that @subject takes a percentage. */
struct error *option__parse_percent(const char *subject, const char *text, double *percent);
