/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The instructions that go before a program to give it a probe's arguments: the context in r1, an
 * error in r2 and the values in r3 to r5. They are generated from the fetches in tracefs syntax, so
 * variables, raw fetches and the operands of SDT markers all take one path.
 */
#pragma once

#include "bpf/assembler.h"

#define PROLOGUE_MAX_VALUES 3

struct error *prologue__build(const struct probe_def *def, instruction_vec *code);
