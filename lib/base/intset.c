#include "base/intset.h"

#include "base/memory.h"

/*
 * A slot holds id + 1 in the bits of the mask and some of the hash above them, so a probe
 * seldom reads a key in vain. 0 is free.
 */
enum { FIRST_SLOTS = 64, BATCH = 32 };

static size_t
capacity(const struct intset *set)
{
	return set->slots != nullptr ? (size_t)set->mask / 2 + 1 : 0;
}

static inline uint32_t
hash_of(uint64_t key)
{
	return (uint32_t)(hash_integer(key) >> 32);
}

void
intset_reserve(struct intset *set, size_t count)
{
	size_t size = FIRST_SLOTS;

	if (set->slots != nullptr && count <= capacity(set))
		return;
	while (size < 2 * count)
		size *= 2;
	if (size - 1 > UINT32_MAX)
		fatal("more than %u distinct values in one table", set->count);
	free(set->slots);
	set->slots = memory_zeroed(size, sizeof(*set->slots));
	set->keys = memory_resize(set->keys, size / 2, sizeof(*set->keys));
	set->mask = (uint32_t)(size - 1);
	for (uint32_t id = 0; id < set->count; id++) {
		const uint32_t hash = hash_of(set->keys[id]);
		uint32_t at = hash & set->mask;

		while (set->slots[at] != 0)
			at = (at + 1) & set->mask;
		set->slots[at] = (hash & ~set->mask) | (id + 1);
	}
}

static void
intern_batch(struct intset *set, const uint64_t *keys, size_t count, uint32_t *ids)
{
	const uint32_t mask = set->mask;
	uint32_t *slots = set->slots, hashes[BATCH];

	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_of(keys[i]);
		__builtin_prefetch(&slots[hashes[i] & mask]);
	}
	for (size_t i = 0; i < count; i++) {
		const uint32_t tag = hashes[i] & ~mask;
		uint32_t at = hashes[i] & mask;

		while (slots[at] != 0 &&
		    ((slots[at] & ~mask) != tag || set->keys[(slots[at] & mask) - 1] != keys[i]))
			at = (at + 1) & mask;
		if (slots[at] == 0) {
			set->keys[set->count++] = keys[i];
			slots[at] = tag | set->count;
		}
		ids[i] = (slots[at] & mask) - 1;
	}
}

void
intset_intern_all(struct intset *set, const uint64_t *keys, size_t count, uint32_t *ids)
{
	for (size_t done = 0; done < count; done += BATCH) {
		intset_reserve(set, (size_t)set->count + BATCH);
		intern_batch(set, keys + done, MIN(count - done, BATCH), ids + done);
	}
}

size_t
intset_memory(const struct intset *set)
{
	return capacity(set) * (2 * sizeof(*set->slots) + sizeof(*set->keys));
}

void
intset_free(struct intset *set)
{
	free(set->slots);
	free(set->keys);
	*set = (struct intset){ 0 };
}
