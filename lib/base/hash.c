#include "base/hash.h"

#include <bsd/stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_secret[24];

[[gnu::constructor]] static void
choose_secret(void)
{
	arc4random_buf(hash_secret, sizeof(hash_secret));
}

uint64_t
hash_long_bytes(struct bytes key)
{
	if (key.size <= 16)
		unreachable();
	return XXH3_64bits_withSecret(key.data, key.size, hash_secret, sizeof(hash_secret));
}

uint64_t
hash_stable(struct bytes key)
{
	return XXH3_64bits(key.data, key.size);
}
