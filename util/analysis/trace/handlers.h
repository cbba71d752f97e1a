/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the samples and task records of a trace of system calls, and applies them to a tracer. */
#pragma once

#include "analysis/trace/tracer.h"

/* Sets the tracer up too. */
struct consumer tracer__consumer(struct tracer *tracer);
