/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A private file that gets its name only when it is published. It starts zeroed. */
#pragma once

#include "base/error.h"

struct new_file {
	char *path, *draft;
	int fd;
};

#define AUTO_NEW_FILE GUARD(new_file__close)

struct error *new_file__open(struct new_file *file, const char *path);
/* Gives it a temporary name, which is the step of publishing that a full disk may refuse. */
struct error *new_file__link(struct new_file *file);
struct error *new_file__publish(struct new_file *file);
/* Removes a file that was never published. */
void new_file__close(struct new_file *file);
