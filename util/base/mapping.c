// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/mapping.h"

#include <sys/mman.h>

#include "base/file.h"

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

void mapping__close(struct mapping *mapping)
{
	if (mapping->bytes)
		munmap(mapping->bytes, mapping->size);
	*mapping = (struct mapping){};
}
