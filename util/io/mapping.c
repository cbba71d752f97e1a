// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/mapping.h"

#include <sys/mman.h>

#include "io/changed-files.h"
#include "io/file.h"

#define COPY_STEP (1 << 20)

struct error *mapping__open_fd(struct mapping *mapping, int fd, size_t size, const char *name)
{
	void *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : NULL;

	if (bytes == MAP_FAILED)
		return error__system("cannot map %s", name);
	*mapping = (struct mapping){ bytes, size };
	return NULL;
}

struct error *mapping__open(struct mapping *mapping, const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(file__open_regular(path, &fd, &st));
	return mapping__open_fd(mapping, fd, st.st_size, path);
}

struct error *mapping__open_watched(struct mapping *mapping, const char *path)
{
	AUTO_CLOSE int fd = -1;
	struct stat st;

	TRY(file__open_regular(path, &fd, &st));
	TRY(mapping__open_fd(mapping, fd, st.st_size, path));
	changed_files__watch(
		&(struct watched_file){ mapping__cursor(mapping), path, st, -1, .may_grow = true });
	return NULL;
}

/* Copy-on-write would not do: truncating a file also drops the dirty pages of MAP_PRIVATE. */
void mapping__copy_in_place(struct cursor bytes)
{
	AUTO_FREE char *copy = xmalloc(min(bytes.left, COPY_STEP));

	while (bytes.left) {
		size_t size = min(bytes.left, COPY_STEP);
		char *part = (char *)cursor__bytes(&bytes, size);

		memcpy(copy, part, size);
		if (mmap(part, size, PROT_READ | PROT_WRITE,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_POPULATE, -1,
			 0) == MAP_FAILED)
			out_of_memory();
		memcpy(part, copy, size);
	}
}

void mapping__close(struct mapping *mapping)
{
	if (mapping->bytes) {
		changed_files__forget(mapping__cursor(mapping));
		munmap(mapping->bytes, mapping->size);
	}
	*mapping = (struct mapping){};
}
