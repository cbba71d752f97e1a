/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The place of each recorded CPU in its machine: from the recording, or if that lacks it, from
 * sysfs if it was made here. It starts zeroed.
 */
#pragma once

#include "data/recording.h"

/* Each is by CPU, and holds its value plus one. A package or a core goes by its first CPU. */
struct topology {
	struct hashmap nodes, packages, cores;
	struct hashmap sockets; /* by the number that the kernel gives a package */
};

#define AUTO_TOPOLOGY GUARD(topology__free)

/* What cannot be found stays empty. */
void topology__read(struct topology *topology, const struct recording *recording);
/* The same, but it fails unless the socket of each sample can be told. */
struct error *topology__read_sockets(struct topology *topology, const struct recording *recording);
/* Appends the CPUs of the socket that @text, the value of --socket-filter, names. */
struct error *topology__cpus_of_socket(const struct recording *recording, const char *text,
				       int_vec *cpus);
void topology__free(struct topology *topology);
