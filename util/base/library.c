// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/library.h"

#include <dlfcn.h>

struct error *library__load(const char *file, const char *package, const char *const *names,
			    void *functions)
{
	void *library = dlopen(file, RTLD_LAZY | RTLD_NODELETE);

	if (!library)
		return error__new("%s. Install its package, which in Debian is %s.", dlerror(),
				  package);
	for (char *member = functions; *names; names++, member += sizeof(void *)) {
		void *function = dlsym(library, *names);

		if (!function)
			return error__new(
				"%s has no function %s. Upgrade its package, which in Debian is %s.",
				file, *names, package);
		memcpy(member, &function, sizeof(function));
	}
	dlclose(library);
	return NULL;
}
