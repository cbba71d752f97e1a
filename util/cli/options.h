/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Command-line parsing from a table, with perf's rules: -aR, -F99, --x=y, --x y, --no-x, any
 * unambiguous prefix of a long name, and -- to end the options. Values point into argv.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* For a flag whose default depends on the input. */
enum choice {
	CHOICE_DEFAULT,
	CHOICE_YES,
	CHOICE_NO
};

enum option_type {
	OPTION_END,
	OPTION_FLAG,	/* bool */
	OPTION_CHOICE,	/* enum choice */
	OPTION_COUNT,	/* unsigned int, one more for each use */
	OPTION_NUMBER,	/* u64 */
	OPTION_PERCENT, /* double */
	OPTION_PID,	/* int */
	OPTION_STRING,	/* const char * */
	OPTION_LIST,	/* string_vec, one item for each use */
	OPTION_CALLBACK,
};

struct option {
	enum option_type type;
	char letter;
	const char *name;
	void *value;
	const char *argument; /* what the help calls it; NULL if the option takes none */
	const char *help;
	struct error *(*callback)(void *value, const char *argument);
	const char *fallback; /* makes the argument optional */
	bool attached;	      /* an optional argument counts only as --name=VALUE */
	bool *given;
};

#define OPTION_TYPED(type_, c_type, letter_, name_, value_, argument_, ...) \
	{                                                                   \
		.type = (type_), .letter = (letter_), .name = (name_),      \
		.value = _Generic(value_, c_type                            \
				  : (value_)),                              \
		.argument = (argument_), .help = __VA_ARGS__                \
	}
#define OPT_FLAG(letter, name, value, ...) \
	OPTION_TYPED(OPTION_FLAG, bool *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_CHOICE(letter, name, value, ...) \
	OPTION_TYPED(OPTION_CHOICE, enum choice *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_PERCENT(letter, name, value, ...) \
	OPTION_TYPED(OPTION_PERCENT, double *, letter, name, value, "percent", __VA_ARGS__)
#define OPT_COUNT(letter, name, value, ...) \
	OPTION_TYPED(OPTION_COUNT, unsigned int *, letter, name, value, NULL, __VA_ARGS__)
#define OPT_NUMBER(...) OPTION_TYPED(OPTION_NUMBER, u64 *, __VA_ARGS__)
#define OPT_PID(letter, name, value, ...) \
	OPTION_TYPED(OPTION_PID, int *, letter, name, value, "pid", __VA_ARGS__)
#define OPT_STRING(...) OPTION_TYPED(OPTION_STRING, const char **, __VA_ARGS__)
#define OPT_LIST(...) OPTION_TYPED(OPTION_LIST, string_vec *, __VA_ARGS__)
#define OPT_CALLBACK(letter, name, function, value, argument, ...)                         \
	OPTION_TYPED(OPTION_CALLBACK, default, letter, name, value, argument, __VA_ARGS__, \
		     .callback = (function))

struct syntax {
	const char *usage;	      /* a line for each form */
	const struct option *options; /* ends with {} */
	enum {
		OPERANDS_NONE,
		OPERANDS_ANYWHERE,
		OPERANDS_ARE_COMMAND, /* the first one ends the options */
	} operands;
};

/*
 * Parses the NULL-terminated @args and leaves just the operands in it. For -h and --help it prints
 * the help and returns an error with status 0.
 */
struct error *options__parse(const struct syntax *syntax, const char **args);
