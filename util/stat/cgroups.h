/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Confines counted events to cgroups: -G and --for-each-cgroup. */
#pragma once

#include "measure/setup.h"

/* The uses of -G. It starts zeroed but for ->setup, and owns ->uses. */
struct cgroup_requests {
	struct measure_setup *setup;

	VEC(struct cgroup_request {
		const char *names;
		size_t events_before; /* the uses of -e */
	})
	uses;
};

/* It has the form of an option's callback. */
struct error *cgroup_requests__add(void *requests, const char *names);
/* Each use is for the events between the previous one and itself. */
struct error *cgroup_requests__apply(const struct cgroup_requests *requests);

/* Repeats all events for each cgroup. An item of @list may be a regular expression. */
struct error *count_cgroups__expand(struct selection *selection, const struct target *target,
				    const char *list);
