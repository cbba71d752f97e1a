/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the scripts in scripts/completion are told about the word at the cursor. The first line is
 * "files", "directories", "events", "command N" for a word of a workload that has N words before
 * it, or "words". After "words" come the candidates, one to a line, some with a tab and a
 * description. In a word --name=VALUE, all this is about the VALUE.
 */
#pragma once

#include "base/buf.h"
#include "cli/arguments.h"

/* @before is the scan of the words before @word. */
void completion__describe(const struct syntax *syntax, const struct arguments *before,
			  const char *word, struct buf *out);
