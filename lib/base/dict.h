/* Distinct byte strings, numbered from 0 in order of first appearance. One thread at a time. */
#ifndef LOGCOL_BASE_DICT_H
#define LOGCOL_BASE_DICT_H

#include "base/arena.h"

constexpr uint32_t DICT_ABSENT = UINT32_MAX;

/* Starts as all zeros, but for the arena and sharing_bits. */
struct dict {
	struct arena *copies; /* where new values are copied; if null, they are borrowed */
	struct bytes *values; /* by id */
	uint32_t count;
	uint32_t mask;
	uint32_t usual; /* 1 + the id that filled most of the last batch, or 0 */
	uint8_t sharing_bits; /* it is one of 2 to this power that are used as one table */
	uint64_t *slots;
};

uint32_t dict_intern(struct dict *, struct bytes value);
/* hash is hash_bytes(value). */
uint32_t dict_intern_hashed(struct dict *, struct bytes value, uint64_t hash);
/* Much faster than one at a time: it overlaps the cache misses, and notices runs. */
void dict_intern_all(struct dict *, const struct bytes *values, size_t count, uint32_t *ids);
/* Makes room for this many values in all, which spares growing by steps. */
void dict_reserve(struct dict *, size_t count);
/* Changes nothing, so threads may share it. */
uint32_t dict_find(const struct dict *, struct bytes value);
/* Bytes held, the copies aside. */
size_t dict_memory(const struct dict *);
/* Leaves it empty and ready for use. */
void dict_free(struct dict *);

static inline void
dict_prefetch(const struct dict *dict, uint64_t hash)
{
	if (dict->slots != nullptr)
		__builtin_prefetch(&dict->slots[(uint32_t)hash & dict->mask]);
}

/* For prefetching: the value that a look-up would compare first, or else some harmless one. */
static inline const struct bytes *
dict_likely_value(const struct dict *dict, uint64_t hash)
{
	static const struct bytes none = { "", 0 };
	const uint64_t slot = dict->slots != nullptr ? dict->slots[(uint32_t)hash & dict->mask] : 0;
	const struct bytes *choices[] = { &none, dict->values };
	const bool may_match = (slot != 0) & (slot >> 32 == (uint32_t)hash);

	return choices[may_match] + (((uint32_t)slot - 1) & -(uint32_t)may_match);
}

#endif
