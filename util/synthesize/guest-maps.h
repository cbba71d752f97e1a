/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Synthesizes records for the kernels of the guests whose files the user has named. */
#pragma once

#include "binary/guest-files.h"
#include "data/records.h"

/* MMAP records for each kernel and its modules. */
void guest_maps__synthesize(const struct guest_options *options, const struct record_maker *maker);
/* A BUILD_ID record for each kernel whose files have one. */
void guest_maps__add_build_ids(const struct guest_options *options, struct buf *out);
