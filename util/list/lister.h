/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Chooses and prints the events of kperf list, as text or JSON. It starts zeroed except for its
 * first group of members.
 */
#pragma once

#include "base/intern.h"
#include "list/descriptions.h"
#include "output/json.h"

enum event_kind {
	KIND_NONE,
	KIND_HARDWARE,
	KIND_SOFTWARE,
	KIND_TOOL,
	KIND_CACHE,
	KIND_PMU,
	KIND_TRACEPOINT,
	KIND_SDT,
	KIND_VENDOR,
	KIND_METRIC,
	KIND_METRIC_GROUP,
	KIND_COUNT
};

/* Only the first two members are needed. */
struct listed_event {
	enum event_kind kind;
	const char *name, *alias;
	const char *unit;     /* its PMU */
	const char *encoding; /* as PMU/TERMS/; a metric's expression; a group's metrics */
	const char *scale;    /* of its count, with the unit of the result */
	struct description description;
	bool is_deprecated;
	const char *period;
	const char *groups, *threshold; /* of a metric */
};

struct lister {
	const char *const *wanted; /* kinds, globs or parts of names; all if it is empty */
	const char *unit;	   /* the only PMU to list, or NULL */
	const char *core_pmu;	   /* the only one of a hybrid CPU's to list, or NULL */
	bool descriptions, long_descriptions, details, deprecated;
	bool names_only, is_json;

	struct intern_table printed;
	struct json json;
	struct arena arena;
	struct buf out;
};

void lister__start(struct lister *lister);
/* Whether an operand is the name of this kind. */
bool lister__names_kind(const struct lister *lister, enum event_kind kind);
/* With a NULL @name: whether any event of the kind could be wanted. */
bool lister__wants(const struct lister *lister, enum event_kind kind, const char *name);
/* Prints the event if it is wanted, and is not there yet. */
void lister__add(struct lister *lister, const struct listed_event *event);
void lister__finish(struct lister *lister);
void lister__free(struct lister *lister);
