/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where and when a recording was made, and the labels that record --label gave it. */
#pragma once

#include "data/recording.h"
#include "output/json.h"

#define ORIGIN_MAX_LABELS 32

struct origin_label {
	const char *key; /* a letter, and then letters, digits and underscores */
	const char *value;
};

/* It points into its recording. Its texts are not yet safe for a terminal. */
struct origin {
	const char *host; /* the label "host", or else the machine's name; may be NULL */
	u64 date;	  /* when the file was begun, in nanoseconds since 1970; 0 if not known */
	struct origin_label labels[ORIGIN_MAX_LABELS]; /* all but "host", in the order given */
	size_t label_count;
};

#define origin__for_each_label(label, origin)                     \
	for (const struct origin_label *label = (origin)->labels; \
	     label < (origin)->labels + (origin)->label_count; label++)

struct origin recording__origin(const struct recording *recording);
/* Adds the members "host" and "labels" to an object. */
void origin__print_json(const struct origin *origin, struct json *json);

/* Checks one KEY=VALUE and adds it to a string_vec. It has the form of an option's callback. */
struct error *origin__parse_label(void *labels, const char *text);
/* Adds the date and those labels to FEATURE_HOSTNAME, which must hold the name already. */
void origin__encode(struct buf *hostname, u64 date, const string_vec *labels);
