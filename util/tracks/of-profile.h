/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tracks of a report. */
#pragma once

#include "profile/profile.h"
#include "tracks/tracks.h"

/*
 * The profile has lines and a timeline that kept everything. The tracks start empty, and borrow its
 * stacks. Their first event is profile__first_event().
 */
void tracks__add_profile(struct tracks *tracks, const struct profile *profile);
