/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The probes of one command line. As in perf, a -x or -m applies to the probes that follow it, and
 * the first one also to those before it. The request starts zeroed and points into argv.
 */
#pragma once

#include "base/options.h"
#include "probe/definition.h"

struct requested_probe {
	const char *text;
	size_t scope;
};

struct probe_request {
	VEC(struct requested_probe) probes;
	VEC(struct probe_scope) scopes;
	const char *vmlinux;
	struct probe_options options;
};

#define AUTO_PROBE_REQUEST GUARD(probe_request__free)

/* These have the form of an option's callback. */
struct error *probe_request__add(void *request, const char *text);
struct error *probe_request__set_executable(void *request, const char *path);
struct error *probe_request__set_module(void *request, const char *module);

/* The scope that the command line ends in. */
struct probe_scope probe_request__scope(const struct probe_request *request);
/* With @for_running, the kernel or module must be the build that is running. */
struct error *probe_request__resolve(const struct probe_request *request, const struct cache *cache,
				     bool for_running, struct probe_defs *defs);
void probe_request__free(struct probe_request *request);
