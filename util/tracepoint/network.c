// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracepoint/network.h"

#include <sys/socket.h>

#include "tracepoint/value.h"

#define MAC_SIZE 6
#define IPV6_GROUPS 8
#define FLOW_MASK 0x0fffffff

bool network__print_mac(const char *extension, struct cursor bytes, struct buf *out)
{
	const char *separator = *extension == 'm' ? "" : extension[1] == 'F' ? "-" : ":";
	const u8 *mac = cursor__bytes(&bytes, MAC_SIZE);

	for (int i = 0; mac && i < MAC_SIZE; i++)
		buf__printf(out, "%s%02x", i ? separator : "",
			    mac[extension[1] == 'R' ? MAC_SIZE - 1 - i : i]);
	return mac;
}

/* Takes @size bytes whose numbers are big-endian. */
static struct cursor take_big_endian(struct cursor *bytes, size_t size)
{
	struct cursor taken = cursor__take(bytes, size);

	taken.swap = !BIG_ENDIAN_HOST;
	return taken;
}

static void print_dotted(u32 address, int digits, struct buf *out)
{
	for (int shift = 24; shift >= 0; shift -= 8) {
		buf__decimal(out, address >> shift & 0xff, digits, '0');
		buf__puts(out, shift ? "." : "");
	}
}

static void print_ipv4(const char *extension, struct cursor *bytes, struct buf *out)
{
	struct cursor address = take_big_endian(bytes, 4);

	if (strchr(extension, 'h'))
		address.swap = bytes->swap;
	else if (strchr(extension, 'l'))
		address.swap = BIG_ENDIAN_HOST;
	print_dotted(cursor__u32(&address), *extension == 'i' ? 3 : 0, out);
}

/* Returns the length of the first longest run of zeroes. */
static int longest_gap(const u16 *groups, int count, int *start)
{
	int longest = 0;

	for (int i = 0, length = 0; i < count; i++) {
		length = groups[i] ? 0 : length + 1;
		if (length > longest) {
			longest = length;
			*start = i + 1 - length;
		}
	}
	return longest;
}

/* RFC 5952, by which a mapped or an ISATAP address ends in that of IPv4. */
static void print_compressed(const u16 *groups, struct buf *out)
{
	bool is_mapped =
		!(groups[0] | groups[1] | groups[2] | groups[3] | groups[4]) && groups[5] == 0xffff;
	bool is_isatap = (groups[4] | 0x200) == 0x200 && groups[5] == 0x5efe;
	int count = is_mapped || is_isatap ? IPV6_GROUPS - 2 : IPV6_GROUPS, start = 0;
	int gap = longest_gap(groups, count, &start);
	const char *separator = "";

	for (int i = 0; i < count; i++) {
		if (gap > 1 && i == start) {
			buf__puts(out, "::");
			separator = "";
			i += gap - 1;
		} else {
			buf__printf(out, "%s%x", separator, groups[i]);
			separator = ":";
		}
	}
	if (count < IPV6_GROUPS) {
		buf__puts(out, separator);
		print_dotted((u32)groups[6] << 16 | groups[7], 0, out);
	}
}

static void print_ipv6(const char *extension, struct cursor *bytes, struct buf *out)
{
	struct cursor address = take_big_endian(bytes, 2 * IPV6_GROUPS);
	u16 groups[IPV6_GROUPS];

	for (int i = 0; i < IPV6_GROUPS; i++)
		groups[i] = cursor__u16(&address);
	if (*extension == 'I' && strchr(extension, 'c'))
		print_compressed(groups, out);
	else
		for (int i = 0; i < IPV6_GROUPS; i++)
			buf__printf(out, "%s%04x", i && *extension == 'I' ? ":" : "", groups[i]);
}

static void print_port(const char *extension, struct cursor port, struct buf *out)
{
	if (strchr(extension, 'p'))
		buf__printf(out, ":%u", cursor__u16(&port));
}

static void print_socket6(const char *extension, struct cursor *bytes, struct buf *out)
{
	struct cursor port = take_big_endian(bytes, 2), flow = take_big_endian(bytes, 4);
	bool has_suffix = strpbrk(extension, "pfs");

	buf__puts(out, has_suffix ? "[" : "");
	print_ipv6(extension, bytes, out);
	buf__puts(out, has_suffix ? "]" : "");
	print_port(extension, port, out);
	if (strchr(extension, 'f'))
		buf__printf(out, "/%u", cursor__u32(&flow) & FLOW_MASK);
	if (strchr(extension, 's'))
		buf__printf(out, "%%%u", cursor__u32(bytes));
}

static void print_socket(const char *extension, struct cursor *bytes, struct buf *out)
{
	u16 family = cursor__u16(bytes);

	if (family == AF_INET) {
		struct cursor port = take_big_endian(bytes, 2);

		print_ipv4(extension, bytes, out);
		print_port(extension, port, out);
	} else if (family == AF_INET6) {
		print_socket6(extension, bytes, out);
	} else {
		buf__puts(out, "(einval)");
	}
}

bool network__print_ip(const char *extension, struct cursor bytes, struct buf *out)
{
	if (extension[1] == '4')
		print_ipv4(extension, &bytes, out);
	else if (extension[1] == '6')
		print_ipv6(extension, &bytes, out);
	else if (extension[1] == 'S')
		print_socket(extension, &bytes, out);
	else
		return false;
	return !bytes.overrun;
}
