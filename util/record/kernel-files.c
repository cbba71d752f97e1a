// SPDX-License-Identifier: GPL-2.0-or-later
#include "record/kernel-files.h"

#include <fcntl.h>

#include "binary/store.h"
#include "cache/kcore.h"
#include "data/format.h"
#include "io/file.h"
#include "io/log.h"
#include "sys/kernel.h"

struct error *kernel_files__add_kcore(const char *output)
{
	AUTO_FREE char *path = xasprintf("%s/" DIRECTORY_KCORE, output);

	TRY(file__make_directories(path, 0700));

	AUTO_CLOSE int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	return dir < 0 ? error__system("cannot open %s", path) : kcore__copy("/proc", dir);
}

void kernel_files__cache_kallsyms(const struct cache *cache)
{
	struct build_id id = kernel__build_id();

	if (id.size)
		log__warn_error(cache__store_kallsyms(cache, &id));
}

struct error *kernel_files__cache_vmlinux(const struct cache *cache, const char *path)
{
	struct build_id running = kernel__build_id();
	AUTO_FREE char *origin = realpath(path, NULL);
	AUTO_ELF struct elf_file *file = NULL;

	TRY(elf_file__open(path, &file));
	if (!running.size || !build_id__matches(&running, &file->build_id))
		return error__new("%s does not have the build-id of the running kernel", path);
	return cache__store_elf(&(struct search_paths){ .cache = cache }, origin ?: path, file,
				(struct store_options){});
}
