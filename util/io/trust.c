// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/trust.h"

#include <errno.h>
#include <unistd.h>

#include "io/log.h"

bool trust__owner(const struct stat *st)
{
	return !st->st_uid || st->st_uid == geteuid();
}

struct error *trust__check_input(const char *path, const struct stat *st, bool force)
{
	if (force || trust__owner(st))
		return NULL;
	return error__new("%s is owned by neither you nor root; use -f to read it anyway", path);
}

bool trust__is_planted(const char *path, uid_t trusted_uid)
{
	AUTO_FREE char *prefix = xasprintf("%s/", path);
	struct stat parent, entry;

	if (stat(*path == '/' ? "/" : ".", &parent))
		return false;
	for (char *slash = prefix; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		if (lstat(prefix, &entry))
			return false;
		if (parent.st_mode & S_IWOTH && !trust__owner(&entry) &&
		    entry.st_uid != trusted_uid && entry.st_uid != parent.st_uid)
			return true;
		parent = entry;
		if (S_ISLNK(entry.st_mode) && stat(prefix, &parent))
			return false;
	}
	return false;
}

struct error *trust__check_output(const char *path)
{
	struct stat st;

	if (lstat(path, &st) || trust__owner(&st) || S_ISREG(st.st_mode) || S_ISDIR(st.st_mode) ||
	    !trust__is_planted(path, 0))
		return NULL;
	return error__new("refusing to write to %s: it is another user's %s in a shared folder",
			  path, S_ISLNK(st.st_mode) ? "link" : "FIFO or device");
}

void trust__narrow_mode(int fd, mode_t allowed, const char *name)
{
	struct stat st;

	if (!fstat(fd, &st) && S_ISREG(st.st_mode) && st.st_mode & ACCESSPERMS & ~allowed &&
	    fchmod(fd, st.st_mode & ACCESSPERMS & allowed))
		log__warn_always("cannot keep %s from other users; its mode stays %03o: %s", name,
				 st.st_mode & ACCESSPERMS, strerror(errno));
}
