/* IP addresses and networks. An IPv4 address is held as the IPv6 address ::ffff:a.b.c.d. */
#ifndef LOGCOL_QUERY_ADDRESS_H
#define LOGCOL_QUERY_ADDRESS_H

#include "base/decimal.h"
#include "base/hash.h"

enum { ADDRESS_BITS = 128, ADDRESS_V4_BITS = 32, ADDRESS_MOST_BYTES = 64 };

enum address_kind {
	ADDRESS_NONE,
	ADDRESS_HOST,
	ADDRESS_NETWORK, /* 10.0.0.0/8 */
	ADDRESS_MASKED, /* 203.0.113.XXX */
};

struct address {
	enum address_kind kind;
	uint32_t prefix; /* how many of the 128 bits are known; the rest are zero */
	uint128 bits;
};

struct address address_parse(struct bytes);
bool address_is_v4(struct address);
/* The network of that many of the 128 bits. */
struct address address_network(struct address, uint32_t prefix);
/* In the one spelling that RFC 5952 gives, with a slash and the prefix. */
char *address_format_network(char *to, struct address);
/* The ends of its range, as numbers that order as addresses do. */
struct decimal address_first(struct address);
struct decimal address_last(struct address);

#endif
