/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Page faults in a trace: their events, and what is printed of one. */
#pragma once

#include "analysis/trace/options.h"
#include "measure/setup.h"
#include "replay/consumer.h"
#include "replay/session.h"

/* Adds the events of these kinds. Call it before measure_setup__prepare(). */
struct error *faults__add_events(enum fault_kinds kinds, struct measure_setup *setup);
/* FAULTS_NONE unless the event is of minor or major faults, and has their addresses. */
enum fault_kinds faults__kind_of(const struct event *event);
/* Fails if a recording lacks the events of these kinds. */
struct error *faults__require(enum fault_kinds kinds, const struct recording *recording);
/* "majfault" or "minfault". */
const char *faults__name(const struct event *event);
/* As "[main+0x8] => //anon@0x7f6e3f737000 (d.)". */
void faults__print(struct session *session, const struct hit *hit, struct buf *out);
