/* SPDX-License-Identifier: GPL-2.0-or-later */
/* script --debug-mode: finds the samples that are replayed after later ones. */
#pragma once

#include "replay/session.h"

/* Replays the session. As in perf, all that it prints goes to standard error. */
struct error *order_check__run(struct session *session);
