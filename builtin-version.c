// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/code.h"
#include "base/text.h"
#include "bpf/load.h"
#include "builtin.h"
#include "cache/debuginfod.h"
#include "output/stdout.h"
#include "ui/browser.h"

/* The release of perf whose options and layouts kperf follows. */
#define PERF_VERSION "6.1.0"

/* perf's names, which tools look for, and whether kperf has the same. */
static const struct build_option {
	const char *name, *macro;
	bool is_on;
	struct error *(*check)(void); /* of an optional library */
} build_options[] = {
	{ "dwarf", "DWARF_SUPPORT", .is_on = true },
	{ "dwarf_getlocations", "DWARF_GETLOCATIONS_SUPPORT", .is_on = true },
	{ "glibc", "GLIBC_SUPPORT", .is_on = true },
	{ "syscall_table", "SYSCALL_TABLE_SUPPORT", .is_on = true },
	{ "libbfd", "LIBBFD_SUPPORT", .is_on = false },
	{ "debuginfod", "DEBUGINFOD_SUPPORT", .check = fetcher__check },
	{ "libelf", "LIBELF_SUPPORT", .is_on = true },
	{ "libnuma", "LIBNUMA_SUPPORT", .is_on = false },
	{ "numa_num_possible_cpus", "LIBNUMA_SUPPORT", .is_on = false },
	{ "libperl", "LIBPERL_SUPPORT", .is_on = false },
	{ "libpython", "LIBPYTHON_SUPPORT", .is_on = false },
	{ "libslang", "SLANG_SUPPORT", .is_on = false },
	{ "libcrypto", "LIBCRYPTO_SUPPORT", .is_on = false },
	{ "libunwind", "LIBUNWIND_SUPPORT", .is_on = false },
	{ "libdw-dwarf-unwind", "DWARF_SUPPORT", .is_on = true },
	{ "zlib", "ZLIB_SUPPORT", .is_on = true },
	{ "lzma", "LZMA_SUPPORT", .is_on = true },
	{ "get_cpuid", "AUXTRACE_SUPPORT", .is_on = false },
	{ "bpf", "LIBBPF_SUPPORT", .check = bpf__check_library },
	{ "aio", "AIO_SUPPORT", .is_on = true },
	{ "zstd", "ZSTD_SUPPORT", .is_on = true },
	{ "libpfm4", "LIBPFM", .is_on = false },
	/* To tools this means that tracepoints work. kperf parses their formats itself. */
	{ "libtraceevent", "LIBTRACEEVENT", .is_on = true },
	{ "libcapstone", "LIBCAPSTONE_SUPPORT", .check = code__check_decoder },
	{ "ncurses", "NCURSES_SUPPORT", .check = browser__check },
};

static bool is_on(const struct build_option *option)
{
	return option->check ? !failed(option->check()) : option->is_on;
}

struct error *cmd_version(const struct invocation *invocation)
{
	bool detailed = false;
	const struct option options[] = {
		OPT_FLAG(0, "build-options", &detailed, "list what kperf is built with"),
		{},
	};
	AUTO_BUF struct buf out = {};

	TRY(command__parse(invocation, SYNTAX("kperf version [OPTIONS]", options, OPERANDS_NONE)));
	/* A tool that runs "perf" compares the first numbers to choose the options that it uses. */
	if (starts_with(path__base(invocation->command_line[0] ?: ""), "perf"))
		buf__puts(&out, "perf version " PERF_VERSION "-kperf-" KPERF_VERSION "\n");
	else
		buf__puts(&out, "kperf version " KPERF_VERSION "\n");
	for (size_t i = 0; detailed && i < ARRAY_SIZE(build_options); i++)
		buf__printf(&out, "%22s: [ %-3s ]  # HAVE_%s\n", build_options[i].name,
			    is_on(&build_options[i]) ? "on" : "OFF", build_options[i].macro);
	return buf__flush(&out);
}
