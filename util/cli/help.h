/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A command's table as text. @name is the command's, such as "kvm stat", or "" for kperf itself. */
#pragma once

#include "base/buf.h"
#include "cli/options.h"

/* What -h prints. */
void help__describe(const struct syntax *syntax, const char *name, struct buf *out);
/* For programs: a line COMMAND<tab>KIND<tab>WORD for each subcommand, option, value and setting. */
void help__dump(const struct syntax *syntax, const char *name, struct buf *out);
