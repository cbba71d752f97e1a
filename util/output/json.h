/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The streaming JSON writer. It appends to a buffer that the caller owns and may flush between any
 * two calls. It places the commas, and ends the line after each top-level value, so a series of
 * them is JSON Lines.
 *
 *	struct json json = { .out = &out };
 *
 *	json__begin_object(&json, NULL);
 *	json__string(&json, "comm", comm);
 *	json__end_object(&json);
 *
 * In every call, @key is the member's name inside an object, and NULL elsewhere.
 */
#pragma once

#include "base/buf.h"

struct json {
	struct buf *out;
	bool spaced;   /* {"a" : 1, "b" : 2} as perf stat prints it, instead of {"a":1,"b":2} */
	bool indented; /* each member and element has a line, with a tab for each level */

	/* The writer's own state, which starts zeroed. */
	bool needs_comma, needs_newline;
	u32 depth;
};

/* A writer for one value, where the caller places the keys and the commas. */
#define JSON_VALUE(buffer) ((struct json){ .out = (buffer), .depth = 1 })
/* The same after a comma and a literal key, which is faster than a key that may need escapes. */
#define JSON_MEMBER(buffer, key) (buf__puts(buffer, ",\"" key "\":"), &JSON_VALUE(buffer))

void json__begin_object(struct json *json, const char *key);
void json__end_object(struct json *json);
void json__begin_array(struct json *json, const char *key);
void json__end_array(struct json *json);
/* Puts the next member, element or closing bracket on a new line. */
void json__newline(struct json *json);

/*
 * NULL is written as null. In strings and keys, control codes and invalid UTF-8 become the text
 * \xNN, as in all other output.
 */
void json__string(struct json *json, const char *key, const char *text);
void json__text(struct json *json, const char *key, const char *text, size_t length);
/* A string such as "0x1f", for addresses: many readers keep only 53 bits of a number. */
void json__hex(struct json *json, const char *key, u64 value);
void json__u64(struct json *json, const char *key, u64 value);
void json__s64(struct json *json, const char *key, s64 value);
/* NaN and infinities are written as null. The thread's LC_NUMERIC must be "C", the default. */
void json__double(struct json *json, const char *key, double value, int decimals);
/* A number of seconds with nine exact decimals. */
void json__seconds(struct json *json, const char *key, u64 nanoseconds);
/* A number of milliseconds with up to six exact decimals. */
void json__milliseconds(struct json *json, const char *key, u64 nanoseconds);
void json__bool(struct json *json, const char *key, bool value);
void json__null(struct json *json, const char *key);
