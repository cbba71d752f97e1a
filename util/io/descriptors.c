// SPDX-License-Identifier: GPL-2.0-or-later
#include "io/descriptors.h"

#include <sys/syscall.h>
#include <unistd.h>

void descriptors__close_from(int first)
{
	if (syscall(__NR_close_range, first, ~0U, 0) == 0)
		return;
	/* Before Linux 5.9, or under a seccomp profile of that age. */
	for (int fd = first, end = getdtablesize(); fd < end; fd++)
		close(fd);
}
