/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The kernel looks only at the lowest bit of a program's result, so 2 would drop a hit. */
#pragma once

#include "base/error.h"

struct bpf_program;

/* Makes a program that is not yet loaded return 1 in place of anything but 0. */
struct error *epilogue__add(struct bpf_program *program);
