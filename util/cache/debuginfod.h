/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Downloads missing files from debuginfod servers into the cache. A fetcher serves one thread at a
 * time, and a download calls setenv().
 */
#pragma once

#include "cache/local-search.h"

/* Fails unless libdebuginfod can be loaded. */
struct error *fetcher__check(void);
/* @urls is "" for those in DEBUGINFOD_URLS. */
struct error *fetcher__open(const char *urls, struct fetcher **fetcher);
void fetcher__close(struct fetcher *fetcher);

/* Fetches the binary or its debug file for a search whose cache has a fetcher. */
struct error *fetcher__get(const struct search *search, bool debug_file);
