/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Why a profile is poor. */
#pragma once

#include "session/session.h"

/* After the replay: says on standard error what share of the samples lacks what, and the remedy. */
void quality__explain(struct session *session);
