// SPDX-License-Identifier: GPL-2.0-or-later
/* Calls: tracing's accessors, the compiler's built-ins, and the helpers. */
#include "tracepoint/evaluate.h"
#include "tracepoint/helpers.h"
#include "tracepoint/parser.h"

static struct ctype signature_type(const struct parser *parser, char letter)
{
	const char *name = letter == 'h' ? "u16" :
			   letter == 'u' ? "u32" :
			   letter == 'q' ? "u64" :
			   letter == 'l' ? "unsigned long" :
			   letter == 's' ? "long" :
			   letter == 'i' ? "int" :
					   "char *";

	return ctype__parse(name, parser->builder.long_size, parser->builder.arena);
}

/* Returns false for the entry that ends a table. One that is not known is left without a name. */
static bool parse_entry(struct parser *parser, struct ctype type, struct named_number *entry)
{
	parser__expect(parser, "{");
	if (parser__take(parser, "}"))
		return false;

	const struct node *number = node__cast(&parser->builder, type, parser__operand(parser));

	parser__expect(parser, ",");

	const struct node *name = parser__operand(parser);

	parser__take(parser, ",");
	parser__expect(parser, "}");
	if (node__is_number(number) && name->operation == OP_CONSTANT && !name->constant.number)
		*entry = (struct named_number){ number->constant.number,
						(const char *)name->constant.bytes };
	return !node__is_number(name);
}

static const struct named_number *parse_table(struct parser *parser, struct ctype type)
{
	AUTO_VEC VEC(struct named_number) names = {};
	bool has_ended = false;

	while (parser__take(parser, ",") && !token__is(parser->next, ")")) {
		struct named_number entry = {};

		has_ended |= !parse_entry(parser, type, &entry);
		if (!has_ended && entry.name)
			vec__push(&names, entry);
	}
	vec__push(&names, {});
	return vec__keep(&names, parser->builder.arena);
}

static struct call *start_call(struct parser *parser, const struct helper *helper)
{
	struct call *call = arena__alloc(parser->builder.arena, sizeof(*call));

	call->helper = helper;
	return call;
}

static void add_argument(struct parser *parser, struct call *call, const struct node *node)
{
	struct ctype type = signature_type(parser, call->helper->signature[call->count + 1]);

	call->arguments[call->count++] = node__cast(&parser->builder, type, node);
}

static const struct node *finish_call(struct parser *parser, const struct call *call)
{
	struct node node = { OP_CALL, .type = signature_type(parser, *call->helper->signature),
			     .call = call };
	bool is_constant = ctype__is_integer(node.type);

	for (size_t i = 0; i < call->count; i++) {
		node.depth = max(node.depth, call->arguments[i]->depth + 1);
		is_constant &= node__is_number(call->arguments[i]);
	}
	/* A table of names may hold such a call. */
	if (is_constant)
		node = (struct node){ .type = node.type,
				      .constant = node__evaluate(&node, &(struct evaluator){}) };
	return node__new(&parser->builder, node);
}

static const struct node *parse_helper(struct parser *parser, const struct helper *helper)
{
	struct call *call = start_call(parser, helper);

	for (const char *letter = helper->signature + 1; *letter; letter++) {
		if (*letter == 't') {
			call->names = parse_table(parser, call->arguments[0]->type);
			break;
		}
		if (call->count)
			parser__expect(parser, ",");
		add_argument(parser, call, parser__operand(parser));
	}
	return finish_call(parser, call);
}

/* Takes the name of a field that is stored elsewhere. */
static const struct node *parse_data(struct parser *parser, enum operation operation,
				     const char *type_name)
{
	const struct builder *builder = &parser->builder;
	const struct format_field *field = parser__field(parser);

	if (!field || field->storage == STORED_IN_PLACE || field->size != sizeof(u32))
		return node__unknown(builder);

	struct ctype type = type_name ?
				    ctype__parse(type_name, builder->long_size, builder->arena) :
				    field->type;

	return node__decay(builder, node__new(builder, (struct node){ operation, .type = type,
								      .field = field }));
}

static const struct node *parse_str(struct parser *parser)
{
	const struct format_field *field =
		tracepoint__field(parser->tracepoint, parser->next->text);

	/* A field of chars shows their sign. */
	return parse_data(parser, OP_FIELD_POINTER,
			  field && streq(field->type_name, "char") ? NULL : "char *");
}

static const struct node *parse_dynamic_array(struct parser *parser)
{
	return parse_data(parser, OP_FIELD_POINTER, "void *");
}

static const struct node *parse_length(struct parser *parser)
{
	return parse_data(parser, OP_FIELD_LENGTH, "u32");
}

static const struct node *parse_bitmask(struct parser *parser)
{
	struct call *call = start_call(parser, helper__find("__get_bitmask"));

	add_argument(parser, call, parse_dynamic_array(parser));
	return finish_call(parser, call);
}

static const struct node *parse_print_dynamic_array(struct parser *parser)
{
	struct call *call = start_call(parser, helper__find("__print_array"));
	const struct token *name = parser->next;

	add_argument(parser, call, parse_dynamic_array(parser));
	parser->next = name;

	const struct node *length = parse_length(parser);

	parser__expect(parser, ",");

	const struct node *size = parser__operand(parser);

	/* It is used twice, which must not double the work. */
	size = node__is_number(size) ? size : node__unknown(&parser->builder);
	add_argument(parser, call, node__binary(&parser->builder, OP_DIVIDE, length, size));
	add_argument(parser, call, size);
	return finish_call(parser, call);
}

static const struct node *parse_expect(struct parser *parser)
{
	const struct node *node = parser__operand(parser);

	parser__expect(parser, ",");
	parser__operand(parser);
	return node__cast(&parser->builder, ctype__integer(parser->builder.long_size, true), node);
}

/* Either answer is right, since it only picks one of two ways to the same result. */
static const struct node *parse_constant_p(struct parser *parser)
{
	return node__number(&parser->builder, CTYPE_INT, node__is_number(parser__operand(parser)));
}

static const struct node *parse_choose_expr(struct parser *parser)
{
	const struct node *operands[3];

	for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
		if (i)
			parser__expect(parser, ",");
		operands[i] = parser__operand(parser);
	}
	if (!node__is_number(operands[0]))
		return node__unknown(&parser->builder);
	return operands[operands[0]->constant.number ? 1 : 2];
}

static const struct node *parse_types_compatible_p(struct parser *parser)
{
	struct ctype a = parser__type(parser);

	parser__expect(parser, ",");

	struct ctype b = parser__type(parser);

	if (!ctype__is_integer(a) || !ctype__is_integer(b))
		return node__unknown(&parser->builder);
	return node__number(&parser->builder, CTYPE_INT,
			    a.kind == b.kind && a.size == b.size && a.is_signed == b.is_signed);
}

/* Those whose arguments are not just values. */
static const struct special_form {
	const char *name;
	const struct node *(*parse)(struct parser *parser);
} special_forms[] = {
	{ "__get_str", parse_str },
	{ "__get_rel_str", parse_str },
	{ "__get_dynamic_array", parse_dynamic_array },
	{ "__get_rel_dynamic_array", parse_dynamic_array },
	{ "__get_sockaddr", parse_dynamic_array },
	{ "__get_rel_sockaddr", parse_dynamic_array },
	{ "__get_dynamic_array_len", parse_length },
	{ "__get_rel_dynamic_array_len", parse_length },
	{ "__get_bitmask", parse_bitmask },
	{ "__get_rel_bitmask", parse_bitmask },
	{ "__get_cpumask", parse_bitmask },
	{ "__get_rel_cpumask", parse_bitmask },
	{ "__print_dynamic_array", parse_print_dynamic_array },
	{ "__builtin_expect", parse_expect },
	{ "__builtin_constant_p", parse_constant_p },
	{ "__builtin_choose_expr", parse_choose_expr },
	{ "__builtin_types_compatible_p", parse_types_compatible_p },
};

static const struct special_form *find_special_form(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(special_forms); i++)
		if (streq(special_forms[i].name, name))
			return &special_forms[i];
	return NULL;
}

const struct node *parser__call(struct parser *parser)
{
	const char *name = parser->next++->text;
	const struct special_form *form = find_special_form(name);
	const struct helper *helper = helper__find(name);

	if (!form && !helper) {
		parser->skipped++;
		parser->next += parser->next->span;
		return node__unknown(&parser->builder);
	}
	parser__expect(parser, "(");

	const struct node *node = form ? form->parse(parser) : parse_helper(parser, helper);

	parser__expect(parser, ")");
	return node;
}
