// SPDX-License-Identifier: GPL-2.0-or-later
#include "arch/stores.h"

#include <ctype.h>

#include "arch/operand.h"
#include "base/text.h"

#define MAX_REGISTERS 17

/* A sum. An origin below MAX_REGISTERS is that register at the entry; others are just distinct. */
struct value {
	u32 origin;
	s64 offset;
	u32 size; /* how many of its low bytes are intact */
};

struct write {
	u64 address;
	struct value where, what;
	u32 size;
	bool is_push; /* which saves a register or only makes room */
};

/* Memory that the function has not written holds the same value for each load. */
struct load {
	struct value where, what;
};

struct tracer {
	const struct arch *arch;
	struct value registers[MAX_REGISTERS];
	VEC(struct write) writes;
	VEC(struct load) loads;
	u32 unknowns;
	bool leaves_frame; /* it has written memory that is not its own */
	struct arena arena;
};

struct operand {
	enum {
		OPERAND_OTHER,
		OPERAND_CONSTANT,
		OPERAND_REGISTER,
		OPERAND_MEMORY
	} kind;
	struct place place;
	u32 size; /* of a register */
};

static void tracer__free(struct tracer *tracer)
{
	vec__free(&tracer->writes);
	vec__free(&tracer->loads);
	arena__free(&tracer->arena);
}

/* An origin that equals no other. */
static struct value unknown(struct tracer *tracer)
{
	return (struct value){ MAX_REGISTERS + tracer->unknowns++,
			       .size = tracer->arch->word_size };
}

static struct value plus(struct value value, s64 offset)
{
	value.offset = (s64)((u64)value.offset + offset);
	return value;
}

static u32 register_size(const char *name)
{
	char last = name[strlen(name) - 1];

	if (starts_with(name, "%r"))
		return isdigit((u8)name[2]) && last == 'd' ? 4 :
		       last == 'w'			   ? 2 :
		       last == 'b'			   ? 1 :
							     8;
	return name[1] == 'e' ? 4 : strchr("lh", last) ? 1 : 2;
}

static struct operand parse(struct tracer *tracer, const char *text)
{
	struct operand operand = {};

	if (!operand__parse(tracer->arch, text, &tracer->arena, &operand.place) ||
	    operand.place.base == BASE_SYMBOL)
		return operand;
	operand.kind = operand.place.base == BASE_CONSTANT ? OPERAND_CONSTANT :
		       operand.place.in_memory		   ? OPERAND_MEMORY :
							     OPERAND_REGISTER;
	operand.size = operand.kind == OPERAND_REGISTER ? register_size(text) : 0;
	return operand;
}

static struct value address_of(const struct tracer *tracer, const struct place *place)
{
	return plus(tracer->registers[place->number], place->offset);
}

/* How far into the write @where lies; negative if it is before, and huge if it is elsewhere. */
static s64 distance(const struct write *write, struct value where)
{
	return write->where.origin == where.origin ?
		       (s64)((u64)where.offset - write->where.offset) :
		       INT64_MAX;
}

static bool overlaps(const struct write *write, struct value where, u64 size)
{
	return distance(write, where) < write->size && distance(write, where) > -(s64)size;
}

static bool is_in_arguments(const struct arch *arch, struct value where)
{
	return where.origin == arch->stack_pointer && where.offset >= arch->pushed_by_call;
}

static bool is_in_frame(const struct arch *arch, struct value where)
{
	return where.origin == arch->stack_pointer && where.offset < 0;
}

static bool is_same(struct value a, struct value b)
{
	return a.origin == b.origin && a.offset == b.offset;
}

static struct value load(struct tracer *tracer, struct value where)
{
	for (size_t i = tracer->writes.len; i--;) {
		const struct write *write = &tracer->writes.items[i];

		if (overlaps(write, where, tracer->arch->word_size))
			return distance(write, where) ? unknown(tracer) : write->what;
	}
	vec__for_each(earlier, &tracer->loads)
		if (is_same(earlier->where, where))
			return earlier->what;
	return vec__push(&tracer->loads, { where, unknown(tracer) })->what;
}

static struct value read_operand(struct tracer *tracer, const struct operand *operand, u32 size)
{
	struct value value = operand->kind == OPERAND_MEMORY ?
				     load(tracer, address_of(tracer, &operand->place)) :
			     operand->kind == OPERAND_REGISTER && !operand->place.shift ?
				     tracer->registers[operand->place.number] :
				     unknown(tracer);

	value.size = min(value.size, size);
	return value;
}

static void push(struct tracer *tracer, struct value what)
{
	const struct arch *arch = tracer->arch;
	struct value *stack = &tracer->registers[arch->stack_pointer];

	*stack = plus(*stack, -(s64)arch->word_size);
	vec__push(&tracer->writes, { 0, *stack, what, arch->word_size, .is_push = true });
}

static u32 suffix_size(char suffix)
{
	return suffix == 'b' ? 1 : suffix == 'w' ? 2 : suffix == 'l' ? 4 : suffix == 'q' ? 8 : 0;
}

/* The size of the source of a move between integers, as in movl and movzbl; else 0. */
static u32 move_size(const char *mnemonic)
{
	size_t length = strlen(mnemonic);

	if (length == 4 && starts_with(mnemonic, "mov"))
		return suffix_size(mnemonic[3]);
	return length == 6 && (starts_with(mnemonic, "movz") || starts_with(mnemonic, "movs")) ?
		       suffix_size(mnemonic[4]) :
		       0;
}

static u32 written_size(const struct instruction *in)
{
	if (ends_with(in->mnemonic, "ss") || ends_with(in->mnemonic, "movd"))
		return 4;
	if (ends_with(in->mnemonic, "sd") || strstr(in->mnemonic, "movl"))
		return move_size(in->mnemonic) ?: 8;
	return suffix_size(in->mnemonic[strlen(in->mnemonic) - 1]) ?: 16;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
	for (; *prefixes; prefixes++)
		if (starts_with(text, *prefixes))
			return true;
	return false;
}

static struct value compute(struct tracer *tracer, const char *mnemonic, const struct operand *from,
			    const struct operand *to)
{
	bool is_whole = to->size == tracer->arch->word_size;

	if (move_size(mnemonic))
		return read_operand(tracer, from, move_size(mnemonic));
	if (starts_with(mnemonic, "lea") && from->kind == OPERAND_MEMORY && is_whole)
		return address_of(tracer, &from->place);
	if (from->kind != OPERAND_CONSTANT || !is_whole ||
	    to->place.number != tracer->arch->stack_pointer)
		return unknown(tracer);
	if (starts_with(mnemonic, "sub"))
		return plus(tracer->registers[to->place.number], (s64)-from->place.number);
	return starts_with(mnemonic, "add") ?
		       plus(tracer->registers[to->place.number], (s64)from->place.number) :
		       unknown(tracer);
}

/* Some instructions write to registers that they do not name. */
static void forget_registers(struct tracer *tracer)
{
	for (u32 i = 0; i < tracer->arch->register_count; i++)
		if (i != tracer->arch->stack_pointer && i != tracer->arch->frame_pointer)
			tracer->registers[i] = unknown(tracer);
}

static void apply(struct tracer *tracer, const struct instruction *in)
{
	static const char *const harmless[] = { "endbr", "nop",	 "test",  "cmpb", "cmpw",
						"cmpl",	 "cmpq", "ucomi", "fld",  NULL };
	static const char *const plain[] = { "mov", "vmov", "lea", "add",  "sub",
					     "and", "or",   "xor", "pxor", "sh",
					     "sar", "cvt",  "fst", "pop",  NULL };
	const struct arch *arch = tracer->arch;
	AUTO_FREE char *first = xstrdup(in->operands);
	char *comma = strrchr(first, ',');

	if (comma)
		*comma = '\0';

	struct operand from = parse(tracer, first);
	struct operand to = comma ? parse(tracer, text__trim(comma + 1)) : from;
	struct value *stack = &tracer->registers[arch->stack_pointer];

	if (starts_with_any(in->mnemonic, harmless))
		return;
	if (starts_with(in->mnemonic, "push")) {
		push(tracer, read_operand(tracer, &from, arch->word_size));
		return;
	}

	struct value result = compute(tracer, in->mnemonic, &from, &to);

	if (to.kind == OPERAND_MEMORY)
		vec__push(&tracer->writes, { in->address, address_of(tracer, &to.place), result,
					     .size = written_size(in) });
	else if (to.kind == OPERAND_REGISTER)
		tracer->registers[to.place.number] = to.place.shift ? unknown(tracer) : result;
	if (in->effects.stores || to.kind == OPERAND_MEMORY)
		tracer->leaves_frame |= to.kind != OPERAND_MEMORY ||
					!is_in_frame(arch, vec__last(&tracer->writes)->where);
	if (starts_with(in->mnemonic, "pop"))
		*stack = plus(*stack, arch->word_size);
	if (!starts_with_any(in->mnemonic, plain))
		forget_registers(tracer);
}

/* Returns false where the straight line ends. */
static bool follow(struct tracer *tracer, const struct instruction *in)
{
	const struct arch *arch = tracer->arch;

	/*
	 * Code uses a register after a call only if the callee keeps it, as mcount does, or for its
	 * result. In 32 bits, the calls of a prologue are there to find the code's own address.
	 */
	if (in->flow == FLOW_NEXT)
		apply(tracer, in);
	else if (in->flow == FLOW_CALL && in->target == in->address + in->size)
		push(tracer, unknown(tracer));
	else if (in->flow == FLOW_CALL && arch->word_size == 8)
		tracer->registers[arch->return_value] = unknown(tracer);
	/* A loop that touches each page of a large frame moves the stack pointer. */
	if (in->flow == FLOW_BRANCH && in->target <= in->address)
		tracer->registers[arch->stack_pointer] = unknown(tracer);
	return in->flow == FLOW_NEXT || in->flow == FLOW_CALL || in->flow == FLOW_BRANCH;
}

/* A register that the function saves is one that holds no argument. */
static bool is_passed_address(const struct tracer *tracer, struct value where)
{
	vec__for_each(write, &tracer->writes)
		if (write->is_push && write->what.origin == where.origin)
			return false;
	return where.origin < MAX_REGISTERS && where.origin != tracer->arch->stack_pointer &&
	       where.size == tracer->arch->word_size;
}

/* Where the caller put a value: in a register or on the stack. */
static bool find_source(const struct tracer *tracer, struct value value, struct place *source)
{
	const struct arch *arch = tracer->arch;

	*source = (struct place){ BASE_REGISTER, .number = value.origin };
	vec__for_each(load, &tracer->loads) {
		if (is_same(load->what, value) && is_in_arguments(arch, load->where)) {
			*source = (struct place){ BASE_REGISTER, arch->stack_pointer,
						  .offset = load->where.offset, .in_memory = true };
			return true;
		}
	}
	return value.origin < MAX_REGISTERS && !value.offset && value.origin != arch->stack_pointer;
}

static void describe(const struct tracer *tracer, const struct write *write, s64 skipped, u64 size,
		     struct store *store)
{
	store->address = write->address;
	store->has_source = find_source(tracer, write->what, &store->source) && skipped >= 0 &&
			    skipped + size <= min(write->what.size, write->size);
	place__advance(&store->source, skipped);
}

static void start(struct tracer *tracer)
{
	for (u32 i = 0; i < tracer->arch->register_count; i++)
		tracer->registers[i] = (struct value){ i, .size = tracer->arch->word_size };
}

struct store stores__find(const struct arch *arch, const struct code *code, u64 address,
			  const struct place *home, u64 size)
{
	GUARD(tracer__free) struct tracer tracer = { .arch = arch };
	struct value where = unknown(&tracer);
	struct store store = {};
	u64 first_branch = UINT64_MAX;

	start(&tracer);
	vec__for_each(in, &code->all) {
		if (in->address == address)
			where = address_of(&tracer, home);
		if (in->flow == FLOW_BRANCH)
			first_branch = min(first_branch, in->address);
		if (!follow(&tracer, in))
			break;
	}
	store.is_caller_memory = is_in_arguments(arch, where) || is_passed_address(&tracer, where);
	store.on_entry = (struct place){ BASE_REGISTER, where.origin, .offset = where.offset,
					 .in_memory = true };
	vec__for_each(write, &tracer.writes) {
		if (!write->is_push && overlaps(write, where, size)) {
			describe(&tracer, write, distance(write, where), size, &store);
			break;
		}
	}
	store.follows_branch = store.address > first_branch;
	return store;
}

/* Starts @place from a register that holds @pointer, which its first @loads loads lead to. */
static bool rebase(const struct tracer *tracer, struct value pointer, u32 loads,
		   struct place *place)
{
	const struct arch *arch = tracer->arch;

	for (u32 i = 0; i < arch->register_count; i++) {
		struct value held = tracer->registers[i];
		bool is_stack = pointer.origin == arch->stack_pointer && place->in_memory;

		if (i == arch->program_counter || held.size != arch->word_size ||
		    held.origin != pointer.origin || (held.offset && !is_stack))
			continue;
		place->number = i;
		place->load_count -= loads;
		memmove(place->loads, place->loads + loads,
			place->load_count * sizeof(*place->loads));
		*(place->load_count ? place->loads : &place->offset) -= held.offset;
		return true;
	}
	return false;
}

bool stores__forward(const struct arch *arch, const struct code *code, struct place *place)
{
	GUARD(tracer__free) struct tracer tracer = { .arch = arch };
	struct value pointers[PLACE_MAX_LOADS + 1];

	start(&tracer);
	pointers[0] =
		place->base == BASE_REGISTER ? tracer.registers[place->number] : unknown(&tracer);
	for (u32 i = 0; i < place->load_count; i++)
		pointers[i + 1] = load(&tracer, plus(pointers[i], place->loads[i]));
	vec__for_each(in, &code->all)
		follow(&tracer, in);
	if (tracer.leaves_frame || place->base != BASE_REGISTER)
		return !tracer.leaves_frame;
	for (u32 loads = place->load_count + 1; loads--;)
		if (rebase(&tracer, pointers[loads], loads, place))
			return true;
	return false;
}
