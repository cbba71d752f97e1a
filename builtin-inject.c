// SPDX-License-Identifier: GPL-2.0-or-later
#include "builtin.h"
#include "cache/prune.h"
#include "inject/build-ids.h"
#include "inject/jit-records.h"
#include "inject/sleep-times.h"
#include "io/log.h"
#include "replay/replay.h"

struct injection {
	struct session session;
	struct build_id_injector build_ids;
	struct jit_files jit_files;
	struct jit_records jit_records;
	struct sleep_times sleep_times;
	bool adds_build_ids, adds_jit, merges_sleeps;
};

static void injection__free(struct injection *injection)
{
	sleep_times__free(&injection->sleep_times);
	jit_records__free(&injection->jit_records);
	jit_files__free(&injection->jit_files);
	build_id_injector__free(&injection->build_ids);
	session__close(&injection->session);
}

static struct error *inject(struct injection *injection, const char *output)
{
	struct session *session = &injection->session;
	AUTO_VEC record_editor_vec editors = {};
	AUTO_BUF struct buf build_ids = {};

	injection->build_ids.session = session;
	injection->jit_files = (struct jit_files){ session, output, .build_ids = &build_ids };
	injection->jit_records.files = &injection->jit_files;
	TRY(rewrite__check(&session->recording, output));
	TRY(injection->merges_sleeps ?
		    sleep_times__init(&injection->sleep_times, &session->recording) :
		    NULL);
	if (injection->adds_build_ids)
		TRY(build_id_injector__run(&injection->build_ids, &build_ids));
	else if (injection->adds_jit)
		TRY(replay__run(session,
				(struct consumer){ .handlers = (struct handler[]){ {} } }));
	if (injection->adds_jit) {
		TRY(jit_files__write(&injection->jit_files));
		vec__push(&editors, jit_records__editor(&injection->jit_records));
	}
	if (injection->merges_sleeps)
		vec__push(&editors, sleep_times__editor(&injection->sleep_times));
	if (injection->build_ids.known.len)
		vec__push(&editors, build_id_injector__editor(&injection->build_ids));
	if (injection->adds_build_ids || injection->adds_jit)
		cache__keep_limit(&session->cache);
	TRY(rewrite__recording(session, &build_ids, &editors, output));
	if (injection->merges_sleeps)
		sleep_times__warn(&injection->sleep_times);
	return NULL;
}

struct error *cmd_inject(const struct invocation *invocation)
{
	GUARD(injection__free) struct injection injection = {};
	struct build_id_injector *build_ids = &injection.build_ids;
	struct session_options input = { .globals = invocation->globals };
	const char *output = NULL;
	unsigned int verbose = 0;
	const struct option options[] = {
		INPUT_OPTIONS(&input),
		OPT_STRING('o', "output", &output, "file",
			   "where to write (default: standard output)"),
		OPT_FLAG('j', "jit", &injection.adds_jit,
			 "write an ELF file for each function of a jitdump, and map it"),
		OPT_FLAG('s', "sched-stat", &injection.merges_sleeps,
			 "give each sched_stat delay the stack at which the task slept"),
		OPT_FLAG('b', "build-ids", &injection.adds_build_ids,
			 "add the build-ids that the recording lacks"),
		OPT_FLAG(0, "buildid-all", &build_ids->takes_all,
			 "also those of binaries without samples"),
		OPT_CALLBACK(0, "known-build-ids", build_id_injector__add_known, build_ids, "list",
			     "use these, each as 'BUILD-ID PATH', or file://FILE"),
		OPT_STRING('k', "vmlinux", &input.paths.vmlinux, "file",
			   "take the kernel's build-id from this image, and cache it"),
		OPT_FLAG(0, "ignore-vmlinux", &input.paths.ignores_vmlinux,
			 "neither read nor cache an image of the kernel"),
		OPT_STRING(0, "kallsyms", &build_ids->kallsyms, "file",
			   "cache this as the recorded kernel's symbols"),
		OPT_STRING(0, "guestmount", &input.guests.mount, "dir",
			   "add the kernel's build-id of each guest whose root is in this folder"),
		OPT_COUNT('v', "verbose", &verbose, "show each build-id that is added"),
		OPT_REFUSED(0, "itrace", NO_TRACE_DECODING),
		OPT_REFUSED(0, "strip", NO_TRACE_DECODING),
		OPT_REFUSED(0, "vm-time-correlation", NO_TRACE_DECODING),
		OPT_REFUSED(0, "guest-data", NO_TRACE_DECODING),
		{},
	};

	TRY(command__parse(invocation, SYNTAX("kperf inject [OPTIONS]", options, OPERANDS_NONE)));
	log__set_level(verbose, false);
	input.paths.vmlinux = input.paths.ignores_vmlinux ? NULL : input.paths.vmlinux;
	input.paths.kallsyms = build_ids->kallsyms;
	injection.adds_build_ids |= build_ids->takes_all || build_ids->known.len ||
				    build_ids->kallsyms || input.paths.vmlinux ||
				    input.guests.mount;
	TRY(guest_options__check(&input.guests));
	TRY(session__open(&injection.session, &input));
	return inject(&injection, output ?: "-");
}
