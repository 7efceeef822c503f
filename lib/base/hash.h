/*
 * Hashes keyed afresh in each process, so that no visitor can choose keys that collide.
 * No output may depend on them.
 */
#ifndef LOGCOL_BASE_HASH_H
#define LOGCOL_BASE_HASH_H

#include "base/bytes.h"

__extension__ typedef unsigned __int128 uint128;

extern uint64_t hash_secret[24];

uint64_t hash_bytes(struct bytes);
/* The same in every process and release, for sketches that are saved and merged. */
uint64_t hash_stable(struct bytes);

static inline uint64_t
hash_integer(uint64_t key)
{
	const uint128 product = (uint128)(key ^ hash_secret[0]) * (hash_secret[1] | 1);

	return ((uint64_t)(product >> 64) ^ (uint64_t)product) * UINT64_C(0x9e3779b97f4a7c15);
}

#endif
