/*
 * Hashes keyed afresh in each process, so that no visitor can choose keys that collide.
 * No output may depend on them.
 */
#ifndef LOGCOL_BASE_HASH_H
#define LOGCOL_BASE_HASH_H

#include "base/bytes.h"

__extension__ typedef unsigned __int128 uint128;

extern uint64_t hash_secret[24];

uint64_t hash_long_bytes(struct bytes);
/* The same in every process and release, for sketches that are saved and merged. */
uint64_t hash_stable(struct bytes);

static inline uint64_t
hash_fold(uint64_t a, uint64_t b)
{
	const uint128 product = (uint128)a * b;

	return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t
hash_integer(uint64_t key)
{
	return hash_fold(key ^ hash_secret[0], hash_secret[1] | 1) * UINT64_C(0x9e3779b97f4a7c15);
}

static inline uint64_t
hash_bytes(struct bytes key)
{
	if (key.size > 16)
		return hash_long_bytes(key);
	const struct short_text words = short_text_of(key);
	return hash_fold(
	    hash_fold(words.head ^ hash_secret[0], words.tail ^ hash_secret[1]) ^ key.size,
	    hash_secret[2] | 1);
}

#endif
