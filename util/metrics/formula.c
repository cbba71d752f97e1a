// SPDX-License-Identifier: GPL-2.0-or-later
#include "metrics/formula.h"

#include <math.h>

#include "base/hashmap.h"
#include "vendor/mapfile.h"
#include "vendor/tables.h"

#define MAX_DEPTH 1000
#define IN_PROGRESS UINT64_MAX

struct compiler {
	struct formula *formula;
	struct formula_context *context;
	const struct vendor_metric *metric;
	struct hashmap step_by_metric; /* plus 1 */
	struct arena arena;
	int depth;
};

static void compiler__free(struct compiler *compiler)
{
	hashmap__free(&compiler->step_by_metric);
	arena__free(&compiler->arena);
}

static u32 add_step(struct compiler *compiler, struct formula_step step)
{
	vec__push(&compiler->formula->steps, step);
	return compiler->formula->steps.len - 1;
}

static const struct formula_step *step_at(const struct compiler *compiler, u32 index)
{
	return &compiler->formula->steps.items[index];
}

static const struct metric_input *find_input(struct compiler *compiler, const char *name)
{
	return metric_inputs__find(&compiler->context->inputs, compiler->metric->core_pmu, name);
}

static struct error *compile_event(struct compiler *compiler, const char *name, u32 *step)
{
	const struct metric_input *input = find_input(compiler, name);
	struct formula *formula = compiler->formula;
	u32 index = 0;

	if (input->problem)
		return error__new("%s", input->problem);
	while (index < formula->inputs.len && formula->inputs.items[index] != input)
		index++;
	if (index == formula->inputs.len)
		vec__push(&formula->inputs, input);
	*step = add_step(compiler, (struct formula_step){ OP_NAME, .operands = { index } });
	return NULL;
}

static struct error *compile_node(struct compiler *compiler, const struct expression *node,
				  u32 *step);

static struct error *compile_text(struct compiler *compiler, const struct vendor_metric *metric,
				  const char *text, u32 *step)
{
	const struct expression *tree;

	TRY(error__prefix(expression__parse(text, &compiler->arena, &tree), "%s",
			  metric->origin ?: metric->name));
	return compile_node(compiler, tree, step);
}

static struct error *compile_metric(struct compiler *compiler, const struct vendor_metric *metric,
				    u32 *step)
{
	hashmap__set(&compiler->step_by_metric, (uintptr_t)metric, IN_PROGRESS);
	TRY(compile_text(compiler, metric, metric->expression, step));
	hashmap__set(&compiler->step_by_metric, (uintptr_t)metric, (u64)*step + 1);
	return NULL;
}

/* Inside its own expression, a metric's name means the event of that name. */
static struct error *compile_name(struct compiler *compiler, const char *name, u32 *step)
{
	struct vendor_tables *tables = selection__tables(compiler->context->inputs.selection);
	const struct vendor_metric *metric =
		compiler->metric->origin ?
			vendor_tables__find_metric(tables, compiler->metric->core_pmu, name) :
			NULL;
	u64 known = metric ? hashmap__get(&compiler->step_by_metric, (uintptr_t)metric) : 0;

	if (known == IN_PROGRESS && find_input(compiler, name)->problem)
		return error__new("%s: '%s' is defined by way of itself", metric->origin, name);
	if (!metric || known == IN_PROGRESS)
		return compile_event(compiler, name, step);
	*step = known - 1;
	return known ? NULL : compile_metric(compiler, metric, step);
}

static struct error *find_constant(struct compiler *compiler, const struct expression *node,
				   double *value)
{
	const char *core_pmu = compiler->metric->core_pmu;
	bool is_cpu = false;

	if (node->operation == OP_LITERAL)
		return literals__get(&compiler->context->literals, core_pmu, node->name, value);
	if (node->operation == OP_IS_CPU) {
		TRY(mapfile__match_id(node->name, mapfile__cpu_id(core_pmu, &compiler->arena),
				      &is_cpu));
		*value = is_cpu;
		return NULL;
	}

	const struct metric_input *input = find_input(compiler, node->name);

	if (node->operation == OP_SOURCE_COUNT && input->problem)
		return error__new("%s", input->problem);
	*value = node->operation == OP_HAS_EVENT ? !input->problem : (double)input->copies;
	return NULL;
}

static struct error *compile_operation(struct compiler *compiler, const struct expression *node,
				       u32 *step)
{
	struct formula_step own = { .operation = node->operation };
	double constants[MAX_OPERANDS] = {};
	bool is_constant = true;

	for (size_t i = 0; i < MAX_OPERANDS && node->operands[i]; i++) {
		TRY(compile_node(compiler, node->operands[i], &own.operands[i]));
		is_constant &= step_at(compiler, own.operands[i])->operation == OP_NUMBER;
		constants[i] = step_at(compiler, own.operands[i])->number;
		if (node->operation == OP_IF && is_constant && !isnan(constants[0]))
			return compile_node(compiler, node->operands[constants[0] ? 1 : 2], step);
	}
	if (is_constant)
		own = (struct formula_step){ OP_NUMBER,
					     .number = operation__apply(own.operation, constants) };
	*step = add_step(compiler, own);
	return NULL;
}

static struct error *compile_node(struct compiler *compiler, const struct expression *node,
				  u32 *step)
{
	double value = node->number;

	if (++compiler->depth > MAX_DEPTH)
		return error__new("its expression is nested too deeply");
	if (node->operation >= OP_IF) {
		TRY(compile_operation(compiler, node, step));
	} else if (node->operation == OP_NAME) {
		TRY(compile_name(compiler, node->name, step));
	} else {
		TRY(node->operation == OP_NUMBER ? NULL : find_constant(compiler, node, &value));
		*step = add_step(compiler, (struct formula_step){ OP_NUMBER, .number = value });
	}
	compiler->depth--;
	return NULL;
}

struct error *formula__compile(struct formula *formula, struct formula_context *context,
			       const struct vendor_metric *metric, const char *text)
{
	GUARD(compiler__free) struct compiler compiler = { formula, context, .metric = metric };

	return text == metric->expression ? compile_metric(&compiler, metric, &formula->result) :
					    compile_text(&compiler, metric, text, &formula->result);
}

double formula__evaluate(const struct formula *formula, const double *inputs)
{
	AUTO_FREE double *values = xcalloc(formula->steps.len, sizeof(*values));

	for (size_t i = 0; i < formula->steps.len; i++) {
		const struct formula_step *step = &formula->steps.items[i];
		const u32 *from = step->operands;

		if (step->operation == OP_NUMBER)
			values[i] = step->number;
		else if (step->operation == OP_NAME)
			values[i] = inputs[from[0]];
		else
			values[i] = operation__apply(
				step->operation,
				(double[]){ values[from[0]], values[from[1]], values[from[2]] });
	}
	return isfinite(values[formula->result]) ? values[formula->result] : NAN;
}

void formula__free(struct formula *formula)
{
	vec__free(&formula->steps);
	vec__free(&formula->inputs);
}
