/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tasks of a recording, each under the one that started it. */
#pragma once

#include "replay/session.h"

struct error *task_tree__print(struct session *session, bool with_mappings);
