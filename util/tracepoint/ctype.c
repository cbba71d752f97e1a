// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/ctype.h"

#include "base/text.h"

#define LONG_SIZED 0

/* Each list has a space on both sides of each word. */
#define QUALIFIERS " const volatile static register __user __force __iomem __rcu "
#define TAGS " struct union enum "
#define SPECIFIERS " void _Bool char short int long signed __signed__ unsigned "

/* The kernel's typedefs that are alike on all its machines. */
static const struct {
	u8 size;
	bool is_signed;
	const char *names;
} typedefs[] = {
	{ 1, false, " u8 __u8 uint8_t u_int8_t u_char unchar " },
	{ 1, true, " s8 __s8 int8_t " },
	{ 2, false, " u16 __u16 uint16_t u_int16_t __le16 __be16 __sum16 ushort u_short umode_t " },
	{ 2, true, " s16 __s16 int16_t " },
	{ 4, false,
	  " u32 __u32 uint32_t u_int32_t __le32 __be32 __wsum uint u_int dev_t uid_t gid_t gfp_t"
	  " fmode_t blk_opf_t vm_fault_t __poll_t " },
	{ 4, true, " s32 __s32 int32_t pid_t clockid_t __kernel_rwf_t " },
	{ 8, false, " u64 __u64 uint64_t u_int64_t __le64 __be64 sector_t blkcnt_t " },
	{ 8, true, " s64 __s64 int64_t loff_t ktime_t time64_t " },
	{ LONG_SIZED, false, " size_t ulong u_long uintptr_t pgoff_t " },
	{ LONG_SIZED, true, " ssize_t ptrdiff_t intptr_t off_t " },
};

struct specifiers {
	u32 longs;
	bool is_char, is_short, is_signed, is_unsigned, is_integer;
	struct ctype named;
};

static bool is_listed(const char *list, const char *word)
{
	size_t length = strlen(word);

	for (const char *at = list + 1; length && (at = strstr(at, word)); at++)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

bool ctype__is_keyword(const char *word)
{
	return is_listed(QUALIFIERS TAGS SPECIFIERS, word);
}

struct ctype ctype__derive(enum ctype_kind kind, struct ctype target, u32 size, struct arena *arena)
{
	struct ctype *copy = arena__alloc(arena, sizeof(*copy));

	*copy = target;
	return (struct ctype){ kind, .size = size, .target = copy };
}

static struct ctype named_type(const char *word, u32 long_size)
{
	if (streq(word, "void"))
		return (struct ctype){ CTYPE_VOID, .size = 1 };
	if (streq(word, "bool") || streq(word, "_Bool"))
		return (struct ctype){ CTYPE_BOOL, .size = 1 };
	for (size_t i = 0; i < ARRAY_SIZE(typedefs); i++)
		if (is_listed(typedefs[i].names, word))
			return ctype__integer(typedefs[i].size ?: long_size, typedefs[i].is_signed);
	return (struct ctype){};
}

static void add_specifier(struct specifiers *all, const char *word, u32 long_size)
{
	if (streq(word, "long"))
		all->longs++;
	else if (streq(word, "char"))
		all->is_char = true;
	else if (streq(word, "short"))
		all->is_short = true;
	else if (streq(word, "unsigned"))
		all->is_unsigned = true;
	else if (is_listed(" int signed __signed__ ", word))
		all->is_signed = true;
	else
		all->named = named_type(word, long_size);
	all->is_integer =
		all->longs || all->is_char || all->is_short || all->is_unsigned || all->is_signed;
}

static struct ctype base_type(char *words, u32 long_size)
{
	struct specifiers all = {};

	for (const char *word; (word = text__next_word(&words));) {
		if (is_listed(TAGS, word))
			return (struct ctype){};
		if (!is_listed(QUALIFIERS, word))
			add_specifier(&all, word, long_size);
	}
	if (!all.is_integer)
		return all.named;

	u32 size = all.is_char ? 1 : all.is_short ? 2 : all.longs > 1 ? 8 : 4;
	struct ctype type = ctype__integer(all.longs == 1 ? long_size : size, !all.is_unsigned);

	type.is_plain_char = all.is_char && !all.is_signed && !all.is_unsigned;
	return type;
}

struct ctype ctype__parse(const char *text, u32 long_size, struct arena *arena)
{
	AUTO_FREE char *words = xstrndup(text, strcspn(text, "*"));
	struct ctype type = base_type(words, long_size);

	for (; (text = strchr(text, '*')); text++)
		type = ctype__derive(CTYPE_POINTER, type, long_size, arena);
	return type;
}

struct ctype ctype__promote(struct ctype type)
{
	return ctype__is_integer(type) && type.size < 4 ? CTYPE_INT : type;
}

struct ctype ctype__common(struct ctype a, struct ctype b)
{
	a = ctype__promote(a);
	b = ctype__promote(b);
	if (a.size == b.size)
		return ctype__integer(a.size, a.is_signed && b.is_signed);
	return a.size > b.size ? ctype__integer(a.size, a.is_signed) :
				 ctype__integer(b.size, b.is_signed);
}
