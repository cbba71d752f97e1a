/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Sets of CPUs, as sorted lists of their numbers. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/vec.h"

/* Parses a list such as 0-3,8. */
struct error *cpus__parse(const char *list, int_vec *cpus);
struct error *cpus__online(int_vec *cpus);
/* Parses a user's list, and refuses a CPU that is not online. */
struct error *cpus__choose(const char *list, int_vec *cpus);
/* Those that the calling thread may run on. */
void cpus__allowed(int_vec *cpus);
/* Keeps a thread on @cpus. Returns false if it may use none of them. */
bool cpus__bind(pthread_t thread, const int_vec *cpus);
