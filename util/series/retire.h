/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Closes one recording of a series, and frees all of it that no location refers to. */
#pragma once

#include "replay/session.h"

/* @first_dso is how many dsos the session had before the recording was opened. */
void session__retire_recording(struct session *session, u32 first_dso);
