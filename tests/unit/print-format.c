// SPDX-License-Identifier: GPL-2.0-or-later
/* Print formats. guest/tracepoint-text.alone.bats holds many more against the kernel itself. */
#include "unit.h"

#include "tracepoint/print-format.h"

static const char fields[] = "name: e\nID: 1\nformat:\n"
			     "field:unsigned short common_type; offset:0; size:2; signed:0;\n"
			     "field:s16 small; offset:2; size:2; signed:1;\n"
			     "field:int n; offset:4; size:4; signed:1;\n"
			     "field:u32 bits; offset:8; size:4; signed:0;\n"
			     "field:own_t zero; offset:12; size:1; signed:0;\n"
			     "field:char name[LENGTH]; offset:13; size:3; signed:1;\n"
			     "field:u8 bytes[20]; offset:16; size:20; signed:0;\n"
			     "field:__data_loc char[] text; offset:36; size:4; signed:1;\n"
			     "field:char tail[]; offset:40; size:0; signed:1;\n";

struct machine {
	u32 long_size;
	bool is_foreign; /* in its byte order */
};

static struct kernel_symbol resolve(void *context UNUSED, u64 address)
{
	if (address >> 8 != 3)
		return (struct kernel_symbol){};
	return (struct kernel_symbol){ "turn", "[cog]", address & 0xff, 0x100 };
}

static void add_record(bool swap, struct buf *raw)
{
	u16 small = swap ? __builtin_bswap16(-5) : -5;

	buf__fill(raw, 0, 2);
	buf__add(raw, &small, sizeof(small));
	buf__u32(raw, swap ? __builtin_bswap32(-12) : (u32)-12);
	buf__u32(raw, swap ? __builtin_bswap32(0x350) : 0x350);
	buf__add(raw, "\0abc", 4);
	for (char byte = 1; byte <= 20; byte++)
		buf__putc(raw, byte);
	buf__u32(raw, swap ? __builtin_bswap32(4 << 16 | 40) : 4 << 16 | 40);
	buf__add(raw, "hi\033", 4);
}

/* Prints @field, or all if it is NULL. */
static void check_on(struct machine machine, const char *field, const char *expected,
		     const char *print)
{
	GUARD(evaluator__free)
	struct evaluator evaluator = { .long_size = machine.long_size, .resolver = resolve };
	AUTO_BUF struct buf raw = {}, out = {};
	AUTO_ARENA struct arena arena = {};
	const struct tracepoint *tracepoint = tracepoint__parse(
		"test", arena__printf(&arena, "%s\nprint fmt: %s\n", fields, print),
		machine.long_size, &arena);
	const struct print_format *format = print_format__compile(tracepoint, &arena);

	add_record(machine.is_foreign, &raw);
	evaluator.raw =
		(struct cursor){ (const u8 *)raw.data, raw.len, .swap = machine.is_foreign };
	if (field)
		print_format__print_field(format, tracepoint__field(tracepoint, field), &evaluator,
					  &out);
	else
		print_format__print(format, &evaluator, &out);
	assert_string_equal(buf__string(&out), expected);
}

static void check(const char *expected, const char *print)
{
	check_on((struct machine){ 8, false }, NULL, expected, print);
	check_on((struct machine){ 8, true }, NULL, expected, print);
}

#define CHECK(expected, ...) check(expected, #__VA_ARGS__)
#define ALL_FIELDS                                                                             \
	"small=-5 n=-12 bits=848 zero=0 name=abc bytes=ARRAY[01, 02, 03, 04, 05, 06, 07, 08, " \
	"09, 0a, 0b, 0c, 0d, 0e, 0f, 10, 11, 12, 13, 14] text=hi\\x1b tail=hi\\x1b"

/* clang-format off */
TEST(integers_have_the_types_of_c)
{
	CHECK("-5 fffffffb fffb", "%d %x %hx", REC->small, REC->small, (REC)->small);
	CHECK("failed 0", "%s %d", REC->n < 0 ? "failed" : "done", REC->n < 1U);
	CHECK("-2 -2 -3", "%d %d %d", REC->n / 5, REC->n % 5, REC->n >> 2);
	CHECK("80 244", "%d %d", (s8)REC->bits, (own_t)REC->n);
	CHECK("4 8 4 8", "%d %d %d %d", sizeof(0xffffffff), sizeof(4294967295), sizeof(+REC->zero), sizeof(1L));
	CHECK("4294967284", "%lld", (s64)(REC->bits ? REC->n : 0U));
	CHECK("8000000000000000", "%llx", (-9223372036854775807LL - 1) / (REC->zero - 1));
	CHECK("007% 1000", "%03d%% 1000", (REC->bits + 159) % 1000);
}

TEST(macros_are_understood_as_they_expand)
{
	CHECK("0 0", "%d %d", (int)sizeof(struct { int:(-!!(4 > 7)); }), sizeof(struct { _Static_assert(1, "x"); }));
	CHECK("-12", "%d", ({ typeof(REC->n) a = REC->n, b = 3; (void)(&a == &b); a < b ? a : b; }));
	CHECK("7", "%d", ({ int a = REC->small; ({ int a = REC->n; -a; }) + a; }));
	CHECK("1", "%d", sizeof(int) == sizeof(*(8 ? ((void *)((long)(7) * 0l)) : (int *)8)));
	CHECK("0", "%d", sizeof(int) == sizeof(*(8 ? ((void *)((long)(REC->n) * 0l)) : (int *)8)));
	CHECK("yes off 848", "%s %s %d", str_yes_no(REC->n), str_on_off(REC->zero), (enum a)REC->bits);
	CHECK("B|0x250", "%s", __print_flags(REC->bits, "|", { (their_t)1, "A" }, { (their_t)0x100, "B" }));
}

TEST(data_is_printed_as_the_kernel_does)
{
	CHECK("abc hi\\x1b hi\\x1b", "%s %s %s", REC->name, __get_str(text), REC->tail);
	CHECK("-ENOMEM -EPROBE_DEFER -520", "%pe %pe %pe", (void *)(long)REC->n, (void *)-517L, (void *)-520L);
	CHECK("01:02:03 0x00000350", "%*phC %pad", 3, REC->bytes, &REC->bits);
	CHECK("0x0000000000000350 0000000000000000", "%p %p", (void *)REC->bits, (void *)0);
	CHECK("turn+0x50/0x100 [cog] 0x7", "%pS %ps", (void *)REC->bits, (void *)7);
	CHECK("(null) (null)", "%s %pM", (char *)0, (void *)0);
	CHECK("{0x68,0x69,0x1b,0x0}", "%s", __print_dynamic_array(text, 1));
	CHECK("0102030405060708090a0b0c0d0e0f1011", "%s", __print_hex_str(REC->bytes, 17));
	CHECK("\\x0a>00000000: 61 62", "%s", __print_hex_dump(">", DUMP_PREFIX_OFFSET, 16, 1, REC->name, 2, false));
	check("a=\"abc\", b=\\t\t-5", "\"a=\"%s\", b=\\t\t%d\n\", REC->name, REC->small");
}

TEST(what_only_the_kernel_knows_is_not_made_up)
{
	CHECK("ms=?(bits=848) n=-12", "ms=%u n=%d", jiffies_to_msecs(REC->bits), REC->n);
	CHECK("?(bits=848) ?", "%p %lu", (struct page *)vmemmap_base + REC->bits, jiffies);
	CHECK("?(n=-12)", "%s", REC->n == SOME_ENUM ? "yes" : "no");
	CHECK("no", "%s", REC->zero && SOME_ENUM ? "yes" : "no");
	CHECK("0x0", "%s", __print_symbolic(REC->zero, { SOME_ENUM, "A" }, { 1, "B" }));
	CHECK("?(n=-12) ?(n=-12)", "%d %d", (their_t)REC->n, ((struct a *)REC->n)->b);
	CHECK("? ?", "%s %pd", (char *)0xffff0000, (void *)0xffff0000);
	CHECK("? ?", "%d %d", ({ int a = 0; fill(&a); a; }), ({ int a = 0; a = 1; a; }));
	CHECK("?(name=abc)", "%px", REC->name);
}

TEST(a_record_cannot_lead_its_format_astray)
{
	CHECK("?(n=-12,zero=0) ?(bits=848)", "%d %d", REC->n / REC->zero, 1 << REC->bits);
	CHECK("?(name=abc,n=-12) ?(name=abc)", "%d %d", REC->name[REC->n], REC->name[3]);
	CHECK("?(name=abc,bits=848)", "%s", __print_hex(REC->name, REC->bits));
	CHECK("?(bits=848) ?", "%*d %2000000000d", REC->bits << 20, 1, 1);
	CHECK("?(name=abc) ?(name=abc)", "%pI6c %*pbl", REC->name, 99, REC->name);
}

TEST(a_format_that_makes_no_sense_gives_way_to_the_fields)
{
	CHECK(ALL_FIELDS, "%d %d", REC->n);
	CHECK(ALL_FIELDS, "%f", REC->n);
	check(ALL_FIELDS, "\"%d\", (REC->n");
	check(ALL_FIELDS, "");
}
/* clang-format on */

TEST(a_long_has_the_size_of_the_recording_machines)
{
	check_on((struct machine){ 4, true }, NULL, "fffffff4 4 -ENOMEM 0x00000350 0",
		 "\"%lx %zu %pe %p %d\", (long)REC->n, sizeof(long), (void *)REC->n, "
		 "(void *)REC->bits, -1L < 1U");
}

TEST(one_field_is_printed_by_its_conversion)
{
	static const char print[] = "\"a=0x%04x %s\", (int)REC->bits, REC->n ? \"a\" : \"b\"";

	check_on((struct machine){ 8, false }, "bits", "0x0350", print);
	check_on((struct machine){ 8, false }, "n", "-12", print);
}

TEST(depth_is_limited)
{
	static const char *const layers[][2] = {
		{ "(", ")" }, { "~", "" }, { "", "+REC->n" }, { "({", ";})" }, { "", "?:1" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(layers); i++) {
		AUTO_BUF struct buf print = {};

		buf__puts(&print, "\"%d\", ");
		for (int side = 0; side < 2; side++) {
			for (int depth = 0; depth < 8000; depth++)
				buf__puts(&print, layers[i][side]);
			buf__puts(&print, side ? "" : "REC->n");
		}
		check("?(n=-12)", buf__string(&print));
	}
}

/* Between them they use each kind of expression, and most kinds of conversion. */
static const char *const intact[] = {
	"\"%-8s %hx %5.3d %c\", REC->name, REC->small, REC->n / (REC->zero - 3) % 7, REC->tail[1]",
	"\"%s\", __print_flags(REC->bits & ~1UL, \"|\", { 1 << 4, \"A\" }, { (u32)0x100, \"B\" })",
	"\"%s\", REC->zero ? __get_str(text) : __print_symbolic(REC->n, { -12, \"ENOMEM\" }, { })",
	"\"%d\", ({ typeof(REC->n) a = REC->n, b = sizeof(u16 *); a < b ? a ?: 1 : *(u8 *)&REC->n; })",
	"\"%*phC %*pbl %pISpc %pUb\", 3, REC->bytes, 64, REC->bytes, REC->bytes, REC->bytes + 2",
	"\"%pS %pe %.*s %*pE\", (void *)REC->bits, ERR_PTR(REC->n), 2, REC->name, 4, REC->tail",
	"\"%s %s\", __print_array(REC->bytes, 5, 4), __print_dynamic_array(text, 2)",
	"\"%s\", __print_hex_dump(\">\", DUMP_PREFIX_OFFSET, 16, 4, REC->bytes, 20, true)",
};

/* Cuts the text short, or replaces a few bytes by a random one, a token or a piece of itself. */
static void damage(struct buf *text, u64 *seed)
{
	static const char *const tokens[] = {
		"",  "",  "0", "1",   "3", "8", "-1", "65536", "4294967295", "(",
		")", "[", "]", "[0]", "{", "}", "\"", "\\",    ",",	     ";",
		":", "?", "*", "&",   "%", "/", "<<", "\n",    "__rel_loc ",
	};
	AUTO_FREE char *old = xstrdup(buf__string(text));
	size_t size = strlen(old), at = next_random(seed) % (size + 1);
	size_t removed = next_random(seed) % 3, from = next_random(seed) % (size + 1);
	u64 kind = next_random(seed) % 8;

	text->len = at;
	if (kind == 0)
		return;
	if (kind == 1)
		buf__putc(text, (char)(1 + next_random(seed) % 255));
	else if (kind == 2)
		buf__add(text, old + from, strnlen(old + from, next_random(seed) % 40));
	else
		buf__puts(text, tokens[next_random(seed) % ARRAY_SIZE(tokens)]);
	buf__puts(text, old + min(at + removed, size));
}

enum outcome {
	REFUSED,
	LISTED_BY_FIELD,
	PRINTED_BY_FORMAT,
	OUTCOMES
};

static enum outcome print_damaged(const char *text, struct machine machine, struct buf *out)
{
	GUARD(evaluator__free)
	struct evaluator evaluator = { .long_size = machine.long_size, .resolver = resolve };
	AUTO_ARENA struct arena arena = {};
	AUTO_BUF struct buf raw = {};
	const struct tracepoint *tracepoint =
		tracepoint__parse("test", text, machine.long_size, &arena);

	if (!tracepoint)
		return REFUSED;
	add_record(machine.is_foreign, &raw);

	const struct print_format *format = print_format__compile(tracepoint, &arena);
	/* With no room to spare, so that AddressSanitizer sees a read past the end. */
	AUTO_FREE u8 *exact = memcpy(xcalloc(1, raw.len), raw.data, raw.len);

	evaluator.raw = (struct cursor){ exact, raw.len, .swap = machine.is_foreign };
	print_format__print(format, &evaluator, out);
	tracepoint__for_each_own_field(field, tracepoint)
		print_format__print_field(format, field, &evaluator, out);
	return format->pieces ? PRINTED_BY_FORMAT : LISTED_BY_FIELD;
}

static void count_outcomes(bool in_fields, size_t *counts)
{
	u64 seed = 1;

	for (size_t round = 0; round < 20000; round++) {
		struct machine machine = { next_random(&seed) % 2 ? 8 : 4, next_random(&seed) % 2 };
		AUTO_BUF struct buf text = {}, print = {}, out = {};

		buf__puts(&text, fields);
		buf__puts(&print, intact[round % ARRAY_SIZE(intact)]);
		for (u64 left = 1 + next_random(&seed) % 3; left; left--)
			damage(in_fields ? &text : &print, &seed);
		buf__printf(&text, "\nprint fmt: %s\n", buf__string(&print));
		counts[print_damaged(buf__string(&text), machine, &out)]++;
		for (size_t i = 0; i < out.len; i++)
			assert_true((u8)out.data[i] >= ' ' || out.data[i] == '\t');
	}
}

TEST(a_damaged_field_list_is_refused_or_printed_safely)
{
	size_t counts[OUTCOMES] = {};

	count_outcomes(true, counts);
	assert_true(counts[REFUSED] > 1000 && counts[PRINTED_BY_FORMAT] > 1000);
}

TEST(a_damaged_print_format_is_printed_safely_and_never_costs_the_fields)
{
	size_t counts[OUTCOMES] = {};

	count_outcomes(false, counts);
	assert_int_equal(counts[REFUSED], 0);
	assert_true(counts[LISTED_BY_FIELD] > 1000 && counts[PRINTED_BY_FORMAT] > 1000);
}

RUN_TESTS(T(integers_have_the_types_of_c), T(macros_are_understood_as_they_expand),
	  T(data_is_printed_as_the_kernel_does), T(what_only_the_kernel_knows_is_not_made_up),
	  T(a_record_cannot_lead_its_format_astray),
	  T(a_format_that_makes_no_sense_gives_way_to_the_fields),
	  T(a_long_has_the_size_of_the_recording_machines),
	  T(one_field_is_printed_by_its_conversion), T(depth_is_limited),
	  T(a_damaged_field_list_is_refused_or_printed_safely),
	  T(a_damaged_print_format_is_printed_safely_and_never_costs_the_fields))
