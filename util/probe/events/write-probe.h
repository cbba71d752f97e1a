/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a definition to tracefs, and finds out why if the kernel refuses it. */
#pragma once

#include "probe/definition/definition.h"
#include "probe/events/registry.h"

/* The error's code is ENXIO if the kernel objects to this site alone. */
struct error *write_probe__to_tracefs(const struct registry *registry, const struct probe_def *def,
				      const char *command);
/* Predicts a refusal without writing: no support, lockdown, the blacklist or ->refusal_reason. */
struct error *write_probe__dry_run(const struct registry *registry, const struct probe_def *def);
