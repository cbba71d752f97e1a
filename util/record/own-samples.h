/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For --exclude-perf. */
#pragma once

#include "measure/source.h"

/*
 * Takes kperf's own samples out of the batch, for the events that ask for it. A filter in the
 * kernel could name neither our later threads, nor our pid from inside a namespace.
 */
void own_samples__remove(struct source *source);
