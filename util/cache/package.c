// SPDX-License-Identifier: GPL-2.0-or-later
#include "cache/package.h"

#include "io/file.h"

#define DPKG_LISTS "/var/lib/dpkg/info"

static bool lists_path(const char *list, const char *path)
{
	AUTO_FREE char *line = xasprintf("\n%s\n", path);

	/* A package may know a file by its path from before /lib moved into /usr. */
	return strstr(list, line) ||
	       (starts_with(path, "/usr/") && lists_path(list, path + strlen("/usr")));
}

/* The caller frees the name. */
static char *debian_owner(const char *path)
{
	AUTO_ARENA struct arena arena = {};
	AUTO_VEC string_vec names = {};

	if (!starts_with(path, "/usr/") && !starts_with(path, "/lib") &&
	    !starts_with(path, "/opt/") && !starts_with(path, "/bin/") &&
	    !starts_with(path, "/sbin/"))
		return NULL;
	error__free(file__list_directory(DPKG_LISTS, &arena, &names));
	vec__for_each(name, &names) {
		AUTO_BUF struct buf list = {};

		if (ends_with(*name, ".list") &&
		    !failed(file__read(arena__printf(&arena, DPKG_LISTS "/%s", *name), &list)) &&
		    lists_path(buf__string(&list), path))
			return xstrndup(*name,
					min(strcspn(*name, ":"), strlen(*name) - strlen(".list")));
	}
	return NULL;
}

char *package__advice(const struct search *search)
{
	AUTO_FREE char *system = file__read_text("/etc/os-release");
	bool is_debian = file__exists("/etc/debian_version"),
	     is_ubuntu = system && strstr(system, "ubuntu");
	bool in_kernel = search->kind == BINARY_KERNEL ||
			 (search->kind == BINARY_MODULE && strstr(search->path, "/lib/modules/"));
	const char *release = search->release ?: "RELEASE";

	const char *other_way = search->kind == BINARY_KERNEL ? ", or name a vmlinux with -k" : "";

	if (in_kernel && is_debian)
		return xasprintf("Install the package linux-image-%s-%s%s.", release,
				 is_ubuntu ? "dbgsym" : "dbg", other_way);
	if (in_kernel)
		return xasprintf("Install the package kernel-debuginfo for %s%s.", release,
				 other_way);

	AUTO_FREE char *owner = is_debian ? debian_owner(search->path) : NULL;

	if (owner)
		return xasprintf("Install the package %s-%s.", owner,
				 streq(owner, "libc6") ? "dbg" : "dbgsym");
	return xasprintf("Build it with -g, or install its debug package (NAME-%s).",
			 is_debian ? "dbgsym" : "debuginfo");
}
