/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A metric's expression for this machine: other metrics are written out, and what needs no count is
 * worked out, so that the events of a branch that is not taken are left out.
 */
#pragma once

#include "metrics/expression.h"
#include "metrics/inputs.h"
#include "metrics/literals.h"
#include "vendor/entry.h"

/* It starts zeroed. Each step's operands come before it. */
struct formula {
	VEC(struct formula_step {
		enum operation operation;
		double number;
		u32 operands[MAX_OPERANDS]; /* steps; for OP_NAME the first is an input */
	})
	steps;
	u32 result;
	VEC(const struct metric_input *) inputs;
};

/* What names are looked up in. */
struct formula_context {
	struct metric_inputs inputs;
	struct literals literals;
};

/* @text is the expression of @metric, or its threshold. */
struct error *formula__compile(struct formula *formula, struct formula_context *context,
			       const struct vendor_metric *metric, const char *text);
/* @inputs has a value for each of ->inputs. NaN stands for one, or a result, that is not known. */
double formula__evaluate(const struct formula *formula, const double *inputs);
void formula__free(struct formula *formula);
