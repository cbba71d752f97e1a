/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The probes of one command line. A -x, -m or --kernel applies to the probes that follow it. The
 * first one also applies to those before it, except that if it has probes of its own, a function
 * that it lacks is looked for in the kernel. The request starts zeroed and points into argv.
 */
#pragma once

#include "cli/options.h"
#include "probe/definition/definition.h"
#include "probe/spec/options.h"
#include "probe/target/target.h"

struct requested_probe {
	const char *text;
	size_t scopes_before; /* how many -x, -m and --kernel precede it */
	const char *filter;   /* of its hits; may be NULL */
	bool is_in_kernel;    /* set by resolving: it precedes the first target, which lacks it */
};

struct probe_request {
	VEC(struct requested_probe) probes;
	VEC(struct probe_scope) scopes;
	const char *vmlinux, *debuginfod;
	int namespace_pid;
	enum choice demangles, demangles_kernel;
	const int_vec *pids; /* as in a scope */
	struct probe_options options;
	bool store; /* the definitions go into the probe cache too */
	bool has_cached_name;
	bool may_defer;	     /* as in a target */
	string_vec programs; /* where to look, besides the cache, for a marker that has no -x */
	struct arena arena;
};

/* These have the form of an option's callback. */
struct error *probe_request__add(void *request, const char *text);
struct error *probe_request__set_executable(void *request, const char *path);
struct error *probe_request__set_module(void *request, const char *module);
struct error *probe_request__set_kernel(void *request, const char *unused);

/* The options of every command that takes probes. In some, a letter has another meaning. */
#define PROBE_OPTIONS(request, exec_letter, module_letter, vmlinux_letter, source_letter)     \
	OPT_GROUP(OPT_CALLBACK(exec_letter, "exec", probe_request__set_executable, request,   \
			       "path", "probe this program or library"),                      \
		  OPT_CALLBACK(module_letter, "module", probe_request__set_module, request,   \
			       "name|path", "probe this module, loaded or not"),              \
		  OPT_CALLBACK(0, "kernel", probe_request__set_kernel, request, NULL,         \
			       "probe the kernel, before or after a -x or --module"),         \
		  OPT_STRING(vmlinux_letter, "vmlinux", &(request)->vmlinux, "path",          \
			     "the kernel's file"),                                            \
		  OPT_STRING(source_letter, "source", &(request)->options.source_root, "dir", \
			     "where the source tree is"),                                     \
		  OPT_PID(0, "target-ns", &(request)->namespace_pid,                          \
			  "take -x as this process sees it"),                                 \
		  DEBUGINFOD_OPTION(&(request)->debuginfod),                                  \
		  OPT_FLAG(0, "no-inlines", &(request)->options.inlines,                      \
			   "leave out the inlined copies of a function", .inverted = true),   \
		  OPT_FLAG(0, "merge", &(request)->options.merge,                             \
			   "make one event of all the sites of a spec"),                      \
		  OPT_FLAG(0, "inexact", &(request)->options.inexact,                         \
			   "take a probe that is known to miss or add hits"),                 \
		  OPT_FLAG(0, "uretprobe", &(request)->options.uretprobe,                     \
			   "use the kernel's return probe in a program, which can crash it"), \
		  OPT_NUMBER(0, "max-probes", &(request)->options.max_probes, "n",            \
			     "the most sites for one spec (default: 128)"))

/* Once all options are parsed: makes the paths of -x and -m lead into the root of --symfs. */
struct error *probe_request__apply_symfs(struct probe_request *request);
/* Whether any option about sites was changed from its default. */
bool probe_request__has_options(const struct probe_request *request);
struct probe_scope probe_request__scope_of(const struct probe_request *request,
					   const struct requested_probe *probe);
/* The scope that the command line ends in. */
struct probe_scope probe_request__scope(const struct probe_request *request);
/* With @for_running, the kernel or module must be the build that is running. */
struct error *probe_request__resolve(struct probe_request *request, const struct cache *cache,
				     bool for_running, struct probe_defs *defs);
void probe_request__free(struct probe_request *request);
