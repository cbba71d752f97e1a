// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/helpers.h"

#include <ctype.h>

#include "base/text.h"
#include "tracepoint/pointer.h"

#define DEFINE_HELPER(name)                                                                     \
	static struct value name(const struct call *call UNUSED, const struct value *arguments, \
				 struct evaluator *evaluator UNUSED)

static struct value finish_text(struct evaluator *evaluator)
{
	struct buf *texts = &evaluator->texts, *scratch = &evaluator->scratch;

	if (!texts->capacity)
		buf__reserve(texts, MAX_TEXT_SIZE);
	if (texts->len + scratch->len >= MAX_TEXT_SIZE)
		return UNKNOWN_VALUE;

	struct value text = value__pointing_at(texts->data + texts->len, scratch->len + 1);

	buf__add(texts, buf__string(scratch), text.size);
	return text;
}

static void add_hex(struct buf *out, u64 number)
{
	buf__puts(out, "0x");
	buf__hex(out, number, 0);
}

DEFINE_HELPER(print_flags)
{
	struct cursor separator = evaluator__text(evaluator, arguments[1]);
	size_t length = cursor__text_length(separator);
	struct buf *out = &evaluator->scratch;
	u64 left = arguments[0].number;
	bool is_first = true;

	for (const struct named_number *flag = call->names; flag->name && left; flag++) {
		if ((left & flag->number) != flag->number || out->len > MAX_TEXT_SIZE)
			continue;
		left &= ~flag->number;
		buf__add(out, separator.next, is_first ? 0 : length);
		buf__puts(out, flag->name);
		is_first = false;
	}
	if (left) {
		buf__add(out, separator.next, is_first ? 0 : length);
		add_hex(out, left);
	}
	return separator.overrun && arguments[1].number ? UNKNOWN_VALUE : finish_text(evaluator);
}

DEFINE_HELPER(print_symbolic)
{
	const struct named_number *entry = call->names;

	while (entry->name && entry->number != arguments[0].number)
		entry++;
	/* The kernel takes an empty name for none. */
	if (entry->name && *entry->name)
		return value__pointing_at(entry->name, strlen(entry->name) + 1);
	add_hex(&evaluator->scratch, arguments[0].number);
	return finish_text(evaluator);
}

/* The array that a pointer and the count after it give. */
static struct cursor array_at(const struct value *arguments, u64 element_size,
			      const struct evaluator *evaluator)
{
	struct cursor bytes = evaluator__bytes(evaluator, arguments[0]);

	if ((s64)arguments[1].number <= 0)
		return (struct cursor){};
	return cursor__take_array(&bytes, arguments[1].number, element_size);
}

static struct value hex_text(const struct value *arguments, char separator,
			     struct evaluator *evaluator)
{
	struct cursor bytes = array_at(arguments, 1, evaluator);

	hex_bytes__print(bytes, separator, &evaluator->scratch);
	return bytes.overrun ? UNKNOWN_VALUE : finish_text(evaluator);
}

DEFINE_HELPER(print_hex)
{
	return hex_text(arguments, ' ', evaluator);
}

DEFINE_HELPER(print_hex_str)
{
	return hex_text(arguments, '\0', evaluator);
}

DEFINE_HELPER(print_array)
{
	u64 size = arguments[2].number;
	struct cursor bytes = array_at(arguments, size, evaluator);
	struct buf *out = &evaluator->scratch;

	if (bytes.overrun || !is_number_size(size))
		return UNKNOWN_VALUE;
	buf__putc(out, '{');
	while (bytes.left) {
		add_hex(out, cursor__number(&bytes, size));
		buf__puts(out, bytes.left ? "," : "");
	}
	buf__putc(out, '}');
	return finish_text(evaluator);
}

DEFINE_HELPER(print_bitmask)
{
	struct cursor bytes = evaluator__bytes(evaluator, arguments[0]);

	if (!bitmap__print(bytes, 8 * bytes.left, evaluator->long_size, &evaluator->scratch))
		return UNKNOWN_VALUE;
	return finish_text(evaluator);
}

static void add_dump_row(struct cursor row, size_t width, u64 group, bool with_text,
			 struct buf *out)
{
	size_t start = out->len;

	if (!is_number_size(group) || row.left % group)
		group = 1;
	for (struct cursor rest = row; rest.left;) {
		buf__printf(out, "%0*" PRIx64, 2 * (int)group, cursor__number(&rest, group));
		buf__puts(out, rest.left ? " " : "");
	}
	if (with_text) {
		buf__fill(out, ' ', start + 2 * width + width / group + 1 - out->len);
		for (size_t i = 0; i < row.left; i++)
			buf__putc(out,
				  row.next[i] < 0x80 && isprint(row.next[i]) ? row.next[i] : '.');
	}
	buf__putc(out, '\n');
}

/* The arguments: a prefix, its kind, the bytes in a row and in a group, the data, and a flag. */
DEFINE_HELPER(print_hex_dump)
{
	struct cursor prefix = evaluator__text(evaluator, arguments[0]);
	struct cursor bytes = array_at(arguments + 4, 1, evaluator);
	size_t width = arguments[2].number == 32 ? 32 : 16;
	struct buf *out = &evaluator->scratch;

	if (prefix.overrun || bytes.overrun || arguments[1].number == DUMP_PREFIX_ADDRESS)
		return UNKNOWN_VALUE;
	buf__putc(out, '\n');
	for (size_t offset = 0; bytes.left && out->len < MAX_TEXT_SIZE; offset += width) {
		buf__add(out, prefix.next, cursor__text_length(prefix));
		if (arguments[1].number == DUMP_PREFIX_OFFSET)
			buf__printf(out, "%08zx: ", offset);
		add_dump_row(cursor__take(&bytes, min(width, bytes.left)), width,
			     arguments[3].number, arguments[6].number, out);
	}
	return finish_text(evaluator);
}

DEFINE_HELPER(text_length)
{
	struct cursor text = evaluator__text(evaluator, arguments[0]);

	return text.overrun ? UNKNOWN_VALUE : value__of(cursor__text_length(text));
}

DEFINE_HELPER(identity)
{
	return arguments[0];
}

DEFINE_HELPER(is_error)
{
	return value__of(err_ptr__errno(arguments[0].number, call->arguments[0]->type.size) != 0);
}

/* The name, as in str_yes_no, gives the two words. */
DEFINE_HELPER(pick_word)
{
	const char *yes = call->helper->name + strlen("str_"), *no = strchrnul(yes, '_') + 1;
	const char *word = arguments[0].number ? yes : no;

	buf__add(&evaluator->scratch, word, strcspn(word, "_"));
	return finish_text(evaluator);
}

static u32 argument_bits(const struct call *call)
{
	return 8 * call->arguments[0]->type.size;
}

DEFINE_HELPER(swap_bytes)
{
	return value__of(__builtin_bswap64(arguments[0].number) >> (64 - argument_bits(call)));
}

DEFINE_HELPER(first_bit)
{
	return value__of(__builtin_ffsll((s64)arguments[0].number));
}

DEFINE_HELPER(trailing_zeroes)
{
	u64 number = arguments[0].number;

	return number ? value__of(__builtin_ctzll(number)) : UNKNOWN_VALUE;
}

DEFINE_HELPER(leading_zeroes)
{
	u64 number = arguments[0].number;

	return number ? value__of(__builtin_clzll(number) - 64 + argument_bits(call)) :
			UNKNOWN_VALUE;
}

DEFINE_HELPER(count_bits)
{
	return value__of(__builtin_popcountll(arguments[0].number));
}

/* The name, as in __le16_to_cpup, gives the order and the size. */
DEFINE_HELPER(load_ordered)
{
	const char *order = call->helper->name + strlen("__");
	struct cursor bytes = evaluator__bytes(evaluator, arguments[0]);

	bytes.swap = (*order == 'b') != BIG_ENDIAN_HOST;

	u64 number = cursor__number(&bytes, strtoul(order + strlen("le"), NULL, 10) / 8);

	return bytes.overrun ? UNKNOWN_VALUE : value__of(number);
}

static const struct helper helpers[] = {
	{ "__print_flags", "plpt", print_flags },
	{ "__print_flags_u64", "pqpt", print_flags },
	{ "__print_symbolic", "plt", print_symbolic },
	{ "__print_symbolic_u64", "pqt", print_symbolic },
	{ "__print_hex", "ppi", print_hex },
	{ "__print_hex_str", "ppi", print_hex_str },
	{ "__print_array", "ppil", print_array },
	{ "__print_hex_dump", "ppiiipli", print_hex_dump },
	{ "__get_bitmask", "pp", print_bitmask },
	{ "strlen", "lp", text_length },
	{ "str_yes_no", "pq", pick_word },
	{ "str_on_off", "pq", pick_word },
	{ "str_true_false", "pq", pick_word },
	{ "str_read_write", "pq", pick_word },
	{ "str_enable_disable", "pq", pick_word },
	{ "str_enabled_disabled", "pq", pick_word },
	{ "ERR_PTR", "pl", identity },
	{ "PTR_ERR", "sp", identity },
	{ "IS_ERR", "il", is_error },
	{ "__builtin_bswap16", "hh", swap_bytes },
	{ "__builtin_bswap32", "uu", swap_bytes },
	{ "__builtin_bswap64", "qq", swap_bytes },
	{ "__fswab16", "hh", swap_bytes },
	{ "__fswab32", "uu", swap_bytes },
	{ "__fswab64", "qq", swap_bytes },
	{ "__builtin_ffs", "iu", first_bit },
	{ "__builtin_ffsl", "il", first_bit },
	{ "__builtin_ffsll", "iq", first_bit },
	{ "__builtin_ctz", "iu", trailing_zeroes },
	{ "__builtin_ctzl", "il", trailing_zeroes },
	{ "__builtin_ctzll", "iq", trailing_zeroes },
	{ "__builtin_clz", "iu", leading_zeroes },
	{ "__builtin_clzl", "il", leading_zeroes },
	{ "__builtin_clzll", "iq", leading_zeroes },
	{ "__builtin_popcount", "iu", count_bits },
	{ "__builtin_popcountl", "il", count_bits },
	{ "__builtin_popcountll", "iq", count_bits },
	{ "__le16_to_cpup", "hp", load_ordered },
	{ "__le32_to_cpup", "up", load_ordered },
	{ "__le64_to_cpup", "qp", load_ordered },
	{ "__be16_to_cpup", "hp", load_ordered },
	{ "__be32_to_cpup", "up", load_ordered },
	{ "__be64_to_cpup", "qp", load_ordered },
};

const struct helper *helper__find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(helpers); i++)
		if (streq(helpers[i].name, name))
			return &helpers[i];
	return NULL;
}

struct value call__run(const struct call *call, const struct value *arguments,
		       struct evaluator *evaluator)
{
	for (size_t i = 0; i < call->count; i++)
		if (!arguments[i].is_known)
			return UNKNOWN_VALUE;
	evaluator->scratch.len = 0;
	return call->helper->run(call, arguments, evaluator);
}
