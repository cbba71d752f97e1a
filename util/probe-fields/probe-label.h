/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a probe's fields mean, where that is too long for a tag. Labels are words, each with a space
 * before it, in which FIELD is a name without its tag:
 *
 *	FIELD=member:p.next.x		the field is that member of the struct p
 *	FIELD=enum:RED=0:GREEN=1	the names of its values
 *	FIELD=errno:-			a negative value is an error number; with +- a positive one
 *too
 *
 * A definition has them beside its arguments, and a recording in its event's print format.
 */
#pragma once

#include "base/buf.h"
#include "base/text.h"

/* They must fit in a print format. */
#define PROBE_LABELS_MAX 40000

#define LABEL_MEMBER "member"
#define LABEL_ENUM "enum"
#define LABEL_ERRNO "errno"

struct value_name {
	const char *name;
	u64 value; /* a signed one has its sign extended */
};

/* All the labels of one field. */
struct probe_label {
	const char *path; /* NULL unless it is a member */
	const struct value_name *names;
	size_t name_count;
	bool negative_is_errno, positive_is_errno;
};

/* Whether the text can stand in a label as the name of a member or a value. */
bool probe_label__takes_name(const char *name);
/* @labels may be NULL. The result points into @arena. */
struct probe_label probe_label__find(const char *labels, const char *field, struct arena *arena);
/* Returns NULL if the value has no name. */
const char *probe_label__name_of(const struct probe_label *label, u64 value);

/* The labels that both have, in @arena. */
const char *probe_labels__common(const char *first, const char *second, struct arena *arena);
/*
 * Returns a format from probe_fields__rewrite() with the labels as a last operand, which no tool
 * prints. Its enums use __print_symbolic(), for other tools.
 */
const char *probe_labels__attach(const char *format, const char *labels, struct arena *arena);
/* The labels in such a print format, or NULL. */
const char *probe_labels__extract(const char *print_format, struct arena *arena);
