// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Even a static glibc loads the machine's NSS modules and locale files, which may be of another
 * version. So users come from /etc/passwd alone, and the user's locale is C.
 */
#include <locale.h>
#include <pwd.h>
#include <stdio.h>

#include "base/text.h"
#include "static/wrap.h"

WRAPS(getpwnam);
WRAPS(getpwuid);
WRAPS(setlocale);
WRAPS(newlocale);

/* By @name, or if that is NULL by @uid. */
static struct passwd *find_user(const char *name, uid_t uid)
{
	FILE *file = fopen("/etc/passwd", "re");
	struct passwd *user;

	if (!file)
		return NULL;
	while ((user = fgetpwent(file)) &&
	       !(name ? streq(user->pw_name, name) : user->pw_uid == uid))
		continue;
	fclose(file);
	return user;
}

struct passwd *wrapped_getpwnam(const char *name)
{
	return find_user(name, 0);
}

struct passwd *wrapped_getpwuid(uid_t uid)
{
	return find_user(NULL, uid);
}

char *wrapped_setlocale(int category, const char *name)
{
	return real_setlocale(category, name && !*name ? "C" : name);
}

locale_t wrapped_newlocale(int categories, const char *name, locale_t base)
{
	return real_newlocale(categories, *name ? name : "C", base);
}
