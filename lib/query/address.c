#include "query/address.h"

#include <arpa/inet.h>

static constexpr uint128 V4_MAPPED = (uint128)0xffff << ADDRESS_V4_BITS;
static constexpr uint128 TOP_BIT = (uint128)1 << (ADDRESS_BITS - 1);

enum { V4_PREFIX = ADDRESS_BITS - ADDRESS_V4_BITS };

static const struct address no_address = { 0 };

static uint128
unknown_bits(uint32_t prefix)
{
	return prefix < ADDRESS_BITS ? ~(uint128)0 >> prefix : 0;
}

static bool
is_mask(char byte)
{
	return byte == 'X' || byte == 'x' || byte == '*';
}

/* Up to three digits; if there are none, more than any caller accepts. */
static uint32_t
take_small_number(struct bytes text, size_t *at)
{
	const size_t start = *at;
	uint32_t number = 0;

	for (; *at < text.size && *at < start + 3 && is_digit(text.data[*at]); ++*at)
		number = number * 10 + (uint32_t)(text.data[*at] - '0');
	return *at > start ? number : UINT32_MAX;
}

static struct address
parse_v4(struct bytes text)
{
	uint32_t bits = 0, known = 0;
	size_t at = 0;

	for (uint32_t done = 0; done < ADDRESS_V4_BITS; done += 8) {
		if (done > 0 && (at == text.size || text.data[at++] != '.'))
			return no_address;
		if (done > 0 && at < text.size && is_mask(text.data[at])) {
			while (at < text.size && is_mask(text.data[at]))
				at++;
			continue;
		}
		const uint32_t octet = take_small_number(text, &at);
		if (octet > UINT8_MAX)
			return no_address;
		if (known == done) {
			known += 8;
			bits |= octet << (ADDRESS_V4_BITS - known);
		}
	}
	if (at < text.size)
		return no_address;
	return (struct address){ known == ADDRESS_V4_BITS ? ADDRESS_HOST : ADDRESS_MASKED,
		V4_PREFIX + known, V4_MAPPED | bits };
}

static bool
read_v6(struct bytes text, char for_mask, uint128 *bits)
{
	char string[INET6_ADDRSTRLEN];
	uint8_t wire[16];

	if (text.size >= sizeof(string) || bytes_has(text, '\0'))
		return false;
	for (size_t i = 0; i < text.size; i++)
		string[i] = (char)(is_mask(text.data[i]) ? for_mask : text.data[i]);
	string[text.size] = '\0';
	if (inet_pton(AF_INET6, string, wire) != 1)
		return false;
	*bits = (uint128)__builtin_bswap64(load_u64(wire)) << 64 |
	    __builtin_bswap64(load_u64(wire + 8));
	return true;
}

static struct address
parse_v6(struct bytes text)
{
	struct address address = { ADDRESS_HOST, ADDRESS_BITS, 0 };
	uint128 highest;

	if (text.size > 7 && strncasecmp(text.data, "::ffff:", 7) == 0 && bytes_has(text, '.'))
		return parse_v4(bytes_after(text, 7));
	if (!read_v6(text, '0', &address.bits))
		return no_address;
	if (!bytes_has(text, 'X') && !bytes_has(text, 'x') && !bytes_has(text, '*'))
		return address;
	/* What is known is what the lowest and the highest reading of the mask share. */
	if (!read_v6(text, 'f', &highest))
		return no_address;
	for (uint128 differing = address.bits ^ highest; differing != 0; differing >>= 1)
		address.prefix--;
	address = address_network(address, address.prefix);
	address.kind = ADDRESS_MASKED;
	return address;
}

struct address
address_parse(struct bytes text)
{
	struct address address = parse_v4(text);

	if (address.kind != ADDRESS_NONE || text.size > ADDRESS_MOST_BYTES)
		return address;
	struct bytes length = text;
	const struct bytes host = bytes_cut(&length, '/');
	const bool is_v6 = bytes_has(host, ':');

	address = is_v6 ? parse_v6(host) : parse_v4(host);
	if (host.size == text.size)
		return address;
	size_t at = 0;
	const uint32_t prefix = take_small_number(length, &at), skipped = is_v6 ? 0 : V4_PREFIX;
	if (address.kind != ADDRESS_HOST || at < length.size || prefix > ADDRESS_BITS - skipped)
		return no_address;
	return address_network(address, skipped + prefix);
}

bool
address_is_v4(struct address address)
{
	return (address.bits & ~unknown_bits(V4_PREFIX)) == V4_MAPPED;
}

struct address
address_network(struct address address, uint32_t prefix)
{
	return (struct address){ ADDRESS_NETWORK, prefix, address.bits & ~unknown_bits(prefix) };
}

char *
address_format_network(char *to, struct address address)
{
	uint8_t wire[16];

	for (size_t i = 0; i < sizeof(wire); i++)
		wire[i] = (uint8_t)(address.bits >> (ADDRESS_BITS - 8 - 8 * i));
	if (address_is_v4(address)) {
		for (size_t i = V4_PREFIX / 8; i < sizeof(wire); i++) {
			to = decimal_format_unsigned(to, wire[i]);
			*to++ = i + 1 < sizeof(wire) ? '.' : '/';
		}
		return decimal_format_unsigned(to, address.prefix - V4_PREFIX);
	}
	to += strlen(inet_ntop(AF_INET6, wire, to, INET6_ADDRSTRLEN));
	*to++ = '/';
	return decimal_format_unsigned(to, address.prefix);
}

struct decimal
address_first(struct address address)
{
	return (struct decimal){ (int128)(address.bits ^ TOP_BIT), 0 };
}

struct decimal
address_last(struct address address)
{
	address.bits |= unknown_bits(address.prefix);
	return address_first(address);
}
