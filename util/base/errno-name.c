// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/errno-name.h"

#include "base/text.h"

#define FIRST_INTERNAL_ERRNO 512

const char *errno__name(int number)
{
	/* Programs never see these, so the C library has no names for them. */
	static const char *const internal[] = {
		"ERESTARTSYS",
		"ERESTARTNOINTR",
		"ERESTARTNOHAND",
		"ENOIOCTLCMD",
		"ERESTART_RESTARTBLOCK",
		"EPROBE_DEFER",
		"EOPENSTALE",
		"ENOPARAM",
		NULL,
		"EBADHANDLE",
		"ENOTSYNC",
		"EBADCOOKIE",
		"ENOTSUPP",
		"ETOOSMALL",
		"ESERVERFAULT",
		"EBADTYPE",
		"EJUKEBOX",
		"EIOCBQUEUED",
		"ERECALLCONFLICT",
	};
	size_t index = (size_t)number - FIRST_INTERNAL_ERRNO;

	if (index < ARRAY_SIZE(internal))
		return internal[index];
	return number > 0 ? strerrorname_np(number) : NULL;
}

int errno__number(const char *name)
{
	for (int number = 1; number <= MAX_ERRNO; number++)
		if (errno__name(number) && streq(errno__name(number), name))
			return number;
	return 0;
}
