/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Works out the value of an expression for one record. */
#pragma once

#include "tracepoint/node.h"

/* @evaluator may be NULL for an operator whose operands are constants. */
struct value node__evaluate(const struct node *node, struct evaluator *evaluator);
