// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftrace/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "io/file.h"
#include "io/log.h"

char *ftrace_setting__read(const struct tracefs *dir, const char *name)
{
	return file__read_text("%s/%s", dir->root, name);
}

struct error *ftrace_setting__write(const struct tracefs *dir, const char *name, const char *value)
{
	AUTO_FREE char *path = xasprintf("%s/%s", dir->root, name);
	AUTO_FREE char *line = xasprintf("%s\n", value);

	log__debug("%s = %s", path, value);

	AUTO_CLOSE int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);

	if (fd < 0 || (*value && write(fd, line, strlen(line)) < 0))
		return error__system("cannot write '%.40s' to %s", value, path);
	return NULL;
}

struct error *ftrace_setting__write_pids(const struct tracefs *dir, const char *name,
					 const int_vec *pids)
{
	AUTO_BUF struct buf text = {};

	vec__for_each(pid, pids)
		buf__printf(&text, "%s%d", text.len ? " " : "", *pid);
	return ftrace_setting__write(dir, name, buf__string(&text));
}

/* The mask is in words of 32 bits, the highest first. */
struct error *ftrace_setting__write_cpus(const struct tracefs *dir, const int_vec *cpus)
{
	AUTO_VEC u32_vec words = {};
	AUTO_BUF struct buf text = {};

	vec__for_each(cpu, cpus) {
		while (words.len <= (size_t)*cpu / 32)
			vec__push(&words, 0);
		words.items[*cpu / 32] |= 1U << *cpu % 32;
	}
	for (size_t i = words.len; i--;)
		buf__printf(&text, text.len ? ",%08x" : "%x", words.items[i]);
	return ftrace_setting__write(dir, "tracing_cpumask", buf__string(&text));
}

bool ftrace_setting__is_empty(const struct tracefs *dir, const char *name)
{
	AUTO_FREE char *text = ftrace_setting__read(dir, name);
	char *rest = text;

	for (const char *line; rest && (line = text__next_line(&rest));)
		if (*line != '#' && !streq(line, "no pid"))
			return false;
	return true;
}

void ftrace_setting__list_cpus(const struct tracefs *dir, int_vec *cpus)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};
	const char *number;
	u64 cpu;

	error__free(file__list_directory(arena__printf(&arena, "%s/per_cpu", dir->root), &arena,
					 &names));
	vec__for_each(name, &names)
		if (skip_prefix(*name, "cpu", &number) && text__to_u64(number, &cpu))
			vec__push(cpus, (int)cpu);
}

u64 ftrace_setting__sum_stat(const struct tracefs *dir, const char *counter)
{
	AUTO_FREE char *label = xasprintf("%s: ", counter);
	AUTO_VEC int_vec cpus = {};
	u64 sum = 0;

	ftrace_setting__list_cpus(dir, &cpus);
	vec__for_each(cpu, &cpus) {
		AUTO_FREE char *text = file__read_text("%s/per_cpu/cpu%d/stats", dir->root, *cpu);
		char *rest = text;

		for (const char *line, *number; rest && (line = text__next_line(&rest));)
			if (skip_prefix(line, label, &number))
				sum += strtoull(number, NULL, 10);
	}
	return sum;
}
