/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The vdso that the running kernel gives to 32-bit x86 programs. */
#pragma once

#include "base/buf.h"

/* Appends its image, or nothing if the kernel runs no such programs. */
void vdso__read_32_bit(struct buf *image);
