/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the samples and task records of a trace of system calls, and applies them to a tracer. */
#pragma once

#include "analysis/trace/tracer.h"

/* Call it first, once the session is open. */
struct error *tracer__init(struct tracer *tracer);
struct consumer tracer__consumer(struct tracer *tracer);
