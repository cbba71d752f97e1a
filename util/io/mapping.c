// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include "io/changed-files.h"
#include "io/file.h"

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
	if (!bytes.left)
		return;

	size_t room = bytes.left + HUGE_PAGE;
	char *area = mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (area == MAP_FAILED)
		out_of_memory();

	char *first = area + -(uintptr_t)area % HUGE_PAGE, *copy = first;

	madvise(copy, bytes.left / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	/* In steps, so that the file's pages and their copies are not all resident at once. */
	for (size_t size; (size = min(bytes.left, HUGE_PAGE));
	     copy += ALIGN_UP(size, getpagesize())) {
		void *part = (void *)cursor__bytes(&bytes, size);

		if (mremap(memcpy(copy, part, size), size, size, MREMAP_MAYMOVE | MREMAP_FIXED,
			   part) == MAP_FAILED)
			out_of_memory();
	}
	munmap(area, first - area);
	munmap(copy, area + room - copy);
}

void mapping__close(struct mapping *mapping)
{
	if (mapping->bytes) {
		changed_files__forget(mapping__cursor(mapping));
		munmap(mapping->bytes, mapping->size);
	}
	*mapping = (struct mapping){};
}
