// SPDX-License-Identifier: GPL-2.0-or-later
#include "syscall/arguments.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/un.h>

#include "syscall/syscall-program.h"

static void print_hex(u64 value, struct buf *out)
{
	buf__puts(out, value ? "0x" : "");
	buf__hex(out, value, 0);
}

static void print_pointer(u64 value, struct buf *out)
{
	if (value)
		print_hex(value, out);
	else
		buf__puts(out, "NULL");
}

static void print_quoted(const char *text, struct buf *out)
{
	buf__putc(out, '"');
	for (size_t plain; text[plain = strcspn(text, "\"\\")]; text += plain + 1) {
		buf__escape(out, text, plain);
		buf__putc(out, '\\');
		buf__putc(out, text[plain]);
	}
	buf__text(out, text);
	buf__putc(out, '"');
}

static bool print_string(const struct user_memory *memory, u64 address, struct buf *out)
{
	const char *text = user_memory__string(memory, address);

	if (!text)
		return false;
	print_quoted(text, out);
	buf__puts(out, strlen(text) >= CAPTURED_STRING_MAX ? "..." : "");
	return true;
}

static bool print_string_list(const struct user_memory *memory, u64 address, struct buf *out)
{
	u64 item;

	if (!user_memory__read(memory, address, &item, sizeof(item)))
		return false;
	buf__putc(out, '[');
	for (size_t i = 0; i <= CAPTURED_LIST_MAX; i++) {
		bool is_known =
			user_memory__read(memory, address + i * sizeof(item), &item, sizeof(item));

		if (is_known && !item)
			break;
		buf__puts(out, i ? ", " : "");
		if (!is_known || i == CAPTURED_LIST_MAX) {
			buf__puts(out, "...");
			break;
		}
		if (!print_string(memory, item, out))
			print_pointer(item, out);
	}
	buf__putc(out, ']');
	return true;
}

/* An abstract name starts with a zero byte, and its length is that of the address. */
static void print_local_address(struct cursor path, struct buf *out)
{
	bool is_abstract = path.left && !*path.next;

	while (path.left) {
		char c = (char)cursor__u8(&path);

		if (!c && !is_abstract)
			break;
		buf__putc(out, c ?: '@');
	}
}

bool socket_address__print(struct cursor address, struct buf *out)
{
	union {
		sa_family_t family;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} known = {};
	char host[INET6_ADDRSTRLEN];
	size_t size = address.left;

	cursor__copy(&(struct cursor){ address.next, .left = size }, &known,
		     min(size, sizeof(known)));
	if (known.family == AF_LOCAL && size > sizeof(sa_family_t)) {
		cursor__bytes(&address, offsetof(struct sockaddr_un, sun_path));
		print_local_address(address, out);
	} else if (known.family == AF_INET && size >= sizeof(known.v4)) {
		buf__printf(out, "%s:%u",
			    inet_ntop(AF_INET, &known.v4.sin_addr, host, sizeof(host)),
			    ntohs(known.v4.sin_port));
	} else if (known.family == AF_INET6 &&
		   size >= offsetof(struct sockaddr_in6, sin6_scope_id)) {
		buf__printf(out, "[%s]:%u",
			    inet_ntop(AF_INET6, &known.v6.sin6_addr, host, sizeof(host)),
			    ntohs(known.v6.sin6_port));
	} else {
		return false;
	}
	return true;
}

static bool print_socket_address(struct cursor address, struct buf *out)
{
	AUTO_BUF struct buf text = {};
	struct cursor family = address;

	if (address.left < sizeof(sa_family_t))
		return false;
	buf__puts(out, "{ ");
	constants__print(address_families, cursor__u16(&family), out);
	buf__puts(out, socket_address__print(address, &text) ? " " : "");
	buf__text(out, buf__string(&text));
	buf__puts(out, " }");
	return true;
}

/* Returns false if the memory is not known. */
static bool print_target(const struct call *call, const struct argument *argument, u64 address,
			 struct buf *out)
{
	struct cursor bytes = user_memory__find(&call->memory, address);

	if (argument->kind == ARGUMENT_STRING)
		return print_string(&call->memory, address, out);
	if (argument->kind == ARGUMENT_STRING_LIST)
		return print_string_list(&call->memory, address, out);
	if (argument->kind == ARGUMENT_SOCKET_ADDRESS)
		return print_socket_address(bytes, out);
	if (bytes.left < (argument->kind == ARGUMENT_TIMESPEC ? 2 : 1) * sizeof(u64))
		return false;
	if (argument->kind == ARGUMENT_TIMESPEC) {
		buf__printf(out, "{ .tv_sec: %" PRId64, (s64)cursor__u64(&bytes));
		buf__printf(out, ", .tv_nsec: %" PRId64 " }", (s64)cursor__u64(&bytes));
	} else if (argument->kind == ARGUMENT_FLAGS_STRUCT) {
		buf__puts(out, "{ .flags: ");
		constants__print(argument->constants, cursor__u64(&bytes), out);
		buf__puts(out, " }");
	} else if (call->has_returned && !call__errno(call)) {
		buf__printf(out, "[%d", (s32)cursor__u32(&bytes));
		buf__printf(out, ", %d]", (s32)cursor__u32(&bytes));
	} else {
		return false;
	}
	return true;
}

static void print_descriptor(s32 number, const struct file_name *name, bool is_directory,
			     struct buf *out)
{
	if (number == AT_FDCWD && is_directory)
		buf__puts(out, "CWD");
	else
		buf__decimal(out, number, 0, ' ');
	if (!name)
		return;
	buf__putc(out, '<');
	buf__text(out, name->text);
	buf__putc(out, '>');
}

static void print_fcntl_value(u32 command, u64 value, struct buf *out)
{
	switch (command) {
	case F_SETFL:
		return constants__print(open_flags, (u32)value, out);
	case F_SETFD:
		return constants__print(fcntl_descriptor_flags, (u32)value, out);
	case F_DUPFD:
	case F_DUPFD_CLOEXEC:
	case F_SETOWN:
	case F_SETPIPE_SZ:
		return buf__decimal(out, (s32)value, 0, ' ');
	}
	print_hex(value, out);
}

static void print_socket_option(s32 level, s32 option, struct buf *out)
{
	const struct constant *options = socket_options__of(level);

	if (options)
		constants__print(options, (u32)option, out);
	else
		buf__decimal(out, option, 0, ' ');
}

static void print_argument(const struct call *call, u32 index, struct buf *out)
{
	const struct signature *signature = &call->syscall->signature;
	const struct argument *argument = &signature->arguments[index];
	u64 value = call->values[index], previous = index ? call->values[index - 1] : 0;

	switch (argument->kind) {
	case ARGUMENT_INT:
		return buf__decimal(out, (s32)value, 0, ' ');
	case ARGUMENT_UNSIGNED_INT:
		return buf__decimal(out, (u32)value, 0, ' ');
	case ARGUMENT_OWNER:
		/* The highest id means that it stays as it is. */
		return buf__decimal(out, (s32)value == -1 ? -1 : (s64)(u32)value, 0, ' ');
	case ARGUMENT_UNSIGNED_LONG:
		if (value > INT64_MAX)
			return buf__printf(out, "%" PRIu64, value);
		/* fall through */
	case ARGUMENT_LONG:
		return buf__decimal(out, (s64)value, 0, ' ');
	case ARGUMENT_HEX:
		return print_hex(value, out);
	case ARGUMENT_HEX_INT:
		return print_hex((u32)value, out);
	case ARGUMENT_OCTAL:
		return buf__printf(out, "%#o", (u16)value);
	case ARGUMENT_SIGNAL:
		return signal__print((s32)value, out);
	case ARGUMENT_CONSTANTS:
		return constants__print(argument->constants, (u32)value, out);
	case ARGUMENT_FCNTL_VALUE:
		return print_fcntl_value((u32)previous, value, out);
	case ARGUMENT_SOCKET_OPTION:
		return print_socket_option((s32)previous, (s32)value, out);
	case ARGUMENT_DESCRIPTOR:
		return print_descriptor((s32)value, call->files[index],
					signature__has(signature, ARGUMENT_STRING), out);
	case ARGUMENT_POINTER:
		return print_pointer(value, out);
	default:
		if (!print_target(call, argument, value, out))
			print_pointer(value, out);
	}
}

void call__print_arguments(const struct call *call, struct buf *out)
{
	const struct signature *signature = &call->syscall->signature;
	u32 count = signature->count_used ? signature->count_used(call->values) : signature->count;

	for (u32 i = 0; i < min(count, signature->count); i++) {
		buf__puts(out, i ? ", " : "");
		buf__puts(out, signature->arguments[i].name);
		buf__puts(out, ": ");
		print_argument(call, i, out);
	}
}

bool call__lacks_string(const struct call *call)
{
	const struct signature *signature = &call->syscall->signature;

	for (u32 i = 0; i < signature->count; i++)
		if (signature->arguments[i].kind == ARGUMENT_STRING && call->values[i] &&
		    !user_memory__string(&call->memory, call->values[i]))
			return true;
	return false;
}

static void print_error(int error, struct buf *out)
{
	const char *name = errno__name(error), *description = errno__description(error);

	if (!name)
		return buf__printf(out, "-1 (error %d)", error);
	if (starts_with(name, "ERESTART") && !description)
		description = "Interrupted by a signal";
	buf__puts(out, "-1 ");
	buf__puts(out, name);
	if (description)
		buf__printf(out, " (%s)", description);
}

void call__print_result(const struct call *call, struct buf *out)
{
	enum result_kind kind = call->syscall->result;

	if (!call->has_returned)
		buf__putc(out, '?');
	else if (call__errno(call))
		print_error(call__errno(call), out);
	else if (kind == RESULT_ADDRESS)
		print_hex(call->result, out);
	else if (kind == RESULT_OCTAL)
		buf__printf(out, "%#" PRIo64, call->result);
	else if (kind == RESULT_COUNT_OR_TIMEOUT && !call->result)
		buf__puts(out, "0 (Timeout)");
	else if (kind == RESULT_OF_FCNTL && call->has_values && (u32)call->values[1] == F_GETFL)
		constants__print(open_flags, call->result, out);
	else
		buf__decimal(out, call->result, 0, ' ');
}
