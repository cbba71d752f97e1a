/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A recording's header and each of its samples, in the JSON of perf data convert. */
#pragma once

#include "output/sink.h"
#include "replay/session.h"

struct sample_json_options {
	bool adds_records; /* of tasks and mappings, after the samples */
	bool uses_wall_clock;
};

/* Replays the session, which must not be in windows. Sets how many @samples were written. */
struct error *sample_json__write(struct session *session, struct sample_json_options options,
				 struct sink *sink, u64 *samples);
