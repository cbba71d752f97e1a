// SPDX-License-Identifier: GPL-2.0-or-later
#include "filter/filter-match.h"

#include "base/text.h"
#include "filter/filter-names.h"

#define MAX_DEPTH 64

enum operation {
	EQUAL,
	NOT_EQUAL,
	AT_MOST,
	AT_LEAST,
	LESS,
	GREATER,
	HAS_BITS,
	MATCHES,
	ALL, /* of the children */
	ANY,
};

struct filter_node {
	enum operation operation;
	bool is_negated;
	struct filter_node *children, *next;
	const struct format_field *field;
	u64 number;
	const char *text; /* NULL for a number */
};

struct parser {
	const struct tracepoint *tracepoint;
	const char *rest;
	struct arena *arena;
	int depth;
};

static bool consume(struct parser *parser, const char *token)
{
	parser->rest += strspn(parser->rest, " \t");
	return skip_prefix(parser->rest, token, &parser->rest);
}

static char *take_token(struct parser *parser)
{
	consume(parser, "");

	size_t length = *parser->rest ? filter__token_length(parser->rest) : 0;

	parser->rest += length;
	return arena__copy(parser->arena, parser->rest - length, length);
}

static struct error *parse_constant(struct parser *parser, struct filter_node *node)
{
	const struct format_field *field = node->field;
	bool is_negative = consume(parser, "-");
	char *token = take_token(parser), *end;

	if (field->storage != STORED_IN_PLACE && field->size == sizeof(u32) &&
	    (node->operation <= NOT_EQUAL || node->operation == MATCHES)) {
		bool is_quoted = (*token == '"' || *token == '\'') && token[1];

		node->text = arena__copy(parser->arena, token + is_quoted,
					 strlen(token) - 2ULL * is_quoted);
		return is_negative || !*token ?
			       error__new("'%s' needs a text in quotes", field->name) :
			       NULL;
	}
	if (!format_field__is_number(field) || node->operation == MATCHES)
		return error__new("'%s' cannot be compared in that way", field->name);
	node->number = strtoull(token, &end, 0);
	node->number = extend_integer(is_negative ? -node->number : node->number, field->size,
				      field->type.is_signed);
	return *token && !*end ? NULL :
				 error__new("'%s' needs a number, not '%s'", field->name, token);
}

static struct error *parse_comparison(struct parser *parser, struct filter_node *node)
{
	static const char *const signs[] = { "==", "!=", "<=", ">=", "<", ">", "&", "~" };
	const char *name = take_token(parser);

	node->field = tracepoint__field(parser->tracepoint, name);
	if (!node->field)
		return *name ? error__new("it has no field '%s'", name) :
			       error__new("the filter ends too soon");
	for (node->operation = EQUAL; node->operation <= MATCHES; node->operation++)
		if (consume(parser, signs[node->operation]))
			return parse_constant(parser, node);
	return error__new("'%s' must be followed by a comparison, such as == or <", name);
}

static struct error *parse_list(struct parser *parser, enum operation operation,
				struct filter_node *node);

static struct error *parse_term(struct parser *parser, struct filter_node *node)
{
	while (consume(parser, "!"))
		node->is_negated = !node->is_negated;
	if (!consume(parser, "("))
		return parse_comparison(parser, node);
	if (++parser->depth > MAX_DEPTH)
		return error__new("its parentheses are nested too deeply");
	TRY(parse_list(parser, ANY, node));
	parser->depth--;
	return consume(parser, ")") ? NULL : error__new("a parenthesis is not closed");
}

static struct error *parse_list(struct parser *parser, enum operation operation,
				struct filter_node *node)
{
	struct filter_node **link = &node->children;

	node->operation = operation;
	do {
		*link = arena__alloc(parser->arena, sizeof(**link));
		TRY(operation == ANY ? parse_list(parser, ALL, *link) : parse_term(parser, *link));
		link = &(*link)->next;
	} while (consume(parser, operation == ANY ? "||" : "&&"));
	return NULL;
}

struct error *filter_match__compile(const struct tracepoint *tracepoint, const char *filter,
				    struct arena *arena, const struct filter_node **root)
{
	struct parser parser = { tracepoint, filter, .arena = arena };
	struct filter_node *node = arena__alloc(arena, sizeof(*node));

	*root = node;
	TRY(parse_list(&parser, ANY, node));
	return *parser.rest ? error__new("unexpected '%s'", parser.rest) : NULL;
}

static bool text_holds(const struct filter_node *node, struct cursor raw)
{
	struct cursor bytes = format_field__bytes(node->field, raw);
	AUTO_FREE char *text =
		xstrndup(bytes.left ? (const char *)bytes.next : "", cursor__text_length(bytes));
	bool is_inverted = *node->text == '!';

	if (node->operation == MATCHES)
		return glob__matches(node->text + is_inverted, text) != is_inverted;
	return streq(text, node->text) == (node->operation == EQUAL);
}

static bool number_holds(const struct filter_node *node, struct cursor raw)
{
	u64 value = format_field__number(node->field, raw);
	int order = node->field->type.is_signed ? compare((s64)value, (s64)node->number) :
						  compare(value, node->number);
	const bool outcomes[] = { [EQUAL] = !order,
				  [NOT_EQUAL] = order,
				  [AT_MOST] = order <= 0,
				  [AT_LEAST] = order >= 0,
				  [LESS] = order<0, [GREATER] = order> 0,
				  [HAS_BITS] = value & node->number };

	return outcomes[node->operation];
}

static bool list_holds(const struct filter_node *node, struct cursor raw)
{
	bool decisive = node->operation == ANY;

	for (const struct filter_node *child = node->children; child; child = child->next)
		if (filter_match__holds(child, raw) == decisive)
			return decisive;
	return !decisive;
}

bool filter_match__holds(const struct filter_node *node, struct cursor raw)
{
	bool holds = node->children ? list_holds(node, raw) :
		     node->text	    ? text_holds(node, raw) :
				      number_holds(node, raw);

	return holds != node->is_negated;
}
