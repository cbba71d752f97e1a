// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "builtin.h"
#include "output/stdout.h"

/* The release of perf whose options and layouts kperf follows. */
#define PERF_VERSION "6.1.0"

/* perf's names, which tools look for, and whether kperf has the same. */
static const struct build_option {
	const char *name, *macro;
	bool is_on;
} build_options[] = {
	{ "dwarf", "DWARF_SUPPORT", true },
	{ "dwarf_getlocations", "DWARF_GETLOCATIONS_SUPPORT", true },
	{ "glibc", "GLIBC_SUPPORT", true },
	{ "syscall_table", "SYSCALL_TABLE_SUPPORT", true },
	{ "libbfd", "LIBBFD_SUPPORT", false },
	{ "debuginfod", "DEBUGINFOD_SUPPORT", true },
	{ "libelf", "LIBELF_SUPPORT", true },
	{ "libnuma", "LIBNUMA_SUPPORT", false },
	{ "numa_num_possible_cpus", "LIBNUMA_SUPPORT", false },
	{ "libperl", "LIBPERL_SUPPORT", false },
	{ "libpython", "LIBPYTHON_SUPPORT", false },
	{ "libslang", "SLANG_SUPPORT", false },
	{ "libcrypto", "LIBCRYPTO_SUPPORT", false },
	{ "libunwind", "LIBUNWIND_SUPPORT", false },
	{ "libdw-dwarf-unwind", "DWARF_SUPPORT", true },
	{ "zlib", "ZLIB_SUPPORT", true },
	{ "lzma", "LZMA_SUPPORT", true },
	{ "get_cpuid", "AUXTRACE_SUPPORT", false },
	{ "bpf", "LIBBPF_SUPPORT", true },
	{ "aio", "AIO_SUPPORT", true },
	{ "zstd", "ZSTD_SUPPORT", true },
	{ "libpfm4", "LIBPFM", false },
	/* To tools this means that tracepoints work. kperf parses their formats itself. */
	{ "libtraceevent", "LIBTRACEEVENT", true },
};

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
			    build_options[i].is_on ? "on" : "OFF", build_options[i].macro);
	return buf__flush(&out);
}
