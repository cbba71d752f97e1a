/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The arguments of an SDT marker, as a spec names, types and adds to them. */
#pragma once

#include "probe/arguments/fields.h"

/* @own has the fields that the marker's note gives to one of its sites. */
struct error *marker_arguments__resolve(struct probe_target *target, const struct probe_spec *spec,
					const char *own, struct arena *arena,
					struct fields *fields);
