/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The uprobe that the checks of probes and of BPF share. */
#pragma once

#include "selftest/measurement.h"

/* Samples the calls of workloads__double(). Their values are its argument, or its result. */
struct error *probes__sample_calls(struct measurement *measurement, bool at_return);
