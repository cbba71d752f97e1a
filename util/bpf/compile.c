// SPDX-License-Identifier: GPL-2.0-or-later
#include "bpf/compile.h"

#include <ctype.h>
#include <errno.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "io/file.h"
#include "sys/spawn.h"

static unsigned long version_code(const char *release)
{
	char *rest;
	unsigned long major = strtoul(release, &rest, 10),
		      minor = strtoul(rest + !!*rest, &rest, 10);
	unsigned long patch = strtoul(rest + !!*rest, NULL, 10);

	return major << 16 | minor << 8 | min(patch, 255);
}

/* Words are separated by white space, except inside quotes. Nothing else is special. */
static void add_words(const char *text, struct arena *arena, string_vec *words)
{
	while (*(text += strspn(text, " \t\r\n"))) {
		AUTO_BUF struct buf word = {};

		for (char quote = 0; *text && (quote || !isspace((u8)*text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = quote ? '\0' : *text;
			else
				buf__putc(&word, *text);
		}
		vec__push(words, arena__copy(arena, word.data, word.len));
	}
}

struct error *compile__to_bpf(const char *source, const struct clang_options *options,
			      struct buf *object)
{
	const char *clang = options->path ?: "clang";
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec argv = {};
	struct utsname names = {};
	AUTO_CLOSE int fd = -1;
	struct stat st;
	int status = 0;

	TRY(file__open_regular(source, &fd, &st));
	uname(&names);
	vec__push(&argv, clang);
	/* -g gives the BTF that maps need. For bpf, clang does not look where asm/ is. */
	add_words(
		arena__printf(
			&arena,
			"-target bpf -O2 -g -D__TARGET_ARCH_%s -D__NR_CPUS__=%ld -DLINUX_VERSION_CODE=%lu "
			"-idirafter /usr/include/%s-linux-gnu",
			streq(names.machine, "aarch64") ? "arm64" : "x86",
			sysconf(_SC_NPROCESSORS_CONF), version_code(names.release), names.machine),
		&arena, &argv);
	vec__for_each(flags, &options->flags)
		add_words(*flags, &arena, &argv);
	add_words("-o - -c", &arena, &argv);
	vec__push(&argv, strchr("-@", *source) ? arena__printf(&arena, "./%s", source) : source);
	vec__push(&argv, NULL);

	AUTO_ERROR struct error *err = spawn__capture(argv.items, false, object, &status);

	if (err && err->code == ENOENT)
		return error__new(
			"cannot compile %s: '%s' was not found. Install the package clang, name it with "
			"--clang-path, or give a compiled .o file.",
			source, clang);
	if (!err && status)
		return error__new("%s does not compile; %s has said why above", source, clang);
	return take(err);
}
