// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/target-binaries.h"

#include <sys/mman.h>

#include "elf/file.h"
#include "io/file.h"
#include "io/mapping.h"
#include "probe/target/running-file.h"
#include "sys/procfs.h"
#include "sys/spawn.h"

/* The program that a script's first line names, or NULL. The caller frees it. */
static char *interpreter_of(const char *script)
{
	AUTO_MAPPING struct mapping file = {};

	if (failed(mapping__open(&file, script)) || file.size < 2 ||
	    memcmp(file.bytes, "#!", 2) != 0)
		return NULL;

	AUTO_FREE char *start = xstrndup((char *)file.bytes + 2, min(file.size - 2, 256));
	char *line = start, *word;

	*strchrnul(line, '\n') = '\0';
	while ((word = text__next_word(&line)) && (streq(path__base(word), "env") || *word == '-'))
		continue;
	return word ? file__find_program(word) : NULL;
}

/* Only the dynamic loader knows its search rules. --list prints "NAME => PATH (ADDRESS)". */
static void add_libraries(const struct elf_file *program, struct arena *arena, string_vec *paths)
{
	struct cursor section = elf_file__section(program, ".interp");
	const char *loader = cursor__string(&section);
	AUTO_FREE char *real = realpath(program->path, NULL);
	AUTO_BUF struct buf listing = {};
	int status;

	if (!loader || !real ||
	    failed(spawn__capture((const char *[]){ loader, "--list", real, NULL }, true, &listing,
				  &status)))
		return;
	for (char *rest = buf__string(&listing), *line; (line = text__next_line(&rest));) {
		const char *arrow = strstr(line, " => "), *path = arrow ? arrow + 4 : line,
			   *end = strrchr(path, '(');

		if (end && end > path && strchr(path, '/'))
			vec__push(paths, arena__copy(arena, path, end - path - 1));
	}
}

void target_binaries__list(const struct target *target, struct arena *arena, string_vec *paths)
{
	AUTO_FREE char *command = *target->command && !target__has_tasks(target) ?
					  file__find_program(*target->command) :
					  NULL;
	AUTO_FREE char *interpreter = command ? interpreter_of(command) : NULL;
	AUTO_ELF struct elf_file *program = NULL;

	if (command && !failed(elf_file__open(interpreter ?: command, &program))) {
		vec__push(paths, arena__strdup(arena, program->path));
		add_libraries(program, arena, paths);
	}
	vec__for_each(pid, &target->pids) {
		AUTO_VEC proc_mapping_vec mappings = {};

		error__free(procfs__read_mappings(*pid, arena, &mappings));
		vec__for_each(mapping, &mappings)
			if (mapping->protection & PROT_EXEC && *mapping->path == '/')
				vec__push(paths, running_file__path(*pid, mapping, arena));
	}
}
