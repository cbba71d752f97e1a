/* SPDX-License-Identifier: GPL-2.0-or-later */
/* From a spec to its definitions: finds the sites, resolves their arguments and checks them. */
#pragma once

#include "probe/definition/definition.h"
#include "probe/spec/options.h"
#include "probe/spec/spec.h"
#include "probe/target/target.h"

/* Appends a definition for each site of the spec. The caller has counted it in ->spec_count. */
struct error *probe_defs__generate(struct probe_defs *defs, struct probe_target *target,
				   const struct probe_spec *spec,
				   const struct probe_options *options);
