// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/library.h"
#include "cache/debuginfod.h"

struct error *fetcher__check(void)
{
	return error__prefix(library__left_out("libdebuginfod"), "cannot download files");
}

struct error *fetcher__open(const char *urls UNUSED, struct fetcher **fetcher UNUSED)
{
	return fetcher__check();
}

void fetcher__close(struct fetcher *fetcher UNUSED)
{
}

struct error *fetcher__get(const struct search *search UNUSED, bool debug_file UNUSED)
{
	return fetcher__check();
}
