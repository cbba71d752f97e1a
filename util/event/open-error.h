/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Turns the errno of perf_event_open into an error that names the cause and the remedy. */
#pragma once

#include "base/error.h"
#include "event/selection.h"

struct error *open_error__explain(const struct event *event, int tid, int cpu,
				  int code) ERROR_MAKER;
/* For a member that opens alone, but not in its group. */
struct error *open_error__explain_group(const struct selection *selection,
					const struct event *member) ERROR_MAKER;
