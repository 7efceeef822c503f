#include "base/dict.h"

#include "base/hash.h"

/* A slot is the low half of the hash above id + 1, so growing reads no value. 0 is free. */
enum { FIRST_SLOTS = 16, BATCH = 64, CACHED_VALUES = 1024, SPARSE_SLOTS = 1 << 16 };

static size_t
slot_count(const struct dict *dict)
{
	return dict->slots != nullptr ? (size_t)dict->mask + 1 : 0;
}

/* A collision is a mispredicted branch, which costs a small table more than room does. */
static size_t
capacity_of(const struct dict *dict, size_t nslots)
{
	return nslots / (nslots << dict->sharing_bits <= SPARSE_SLOTS ? 4 : 2);
}

static size_t
capacity(const struct dict *dict)
{
	return capacity_of(dict, slot_count(dict));
}

void
dict_reserve(struct dict *dict, size_t count)
{
	const size_t old_size = slot_count(dict);
	size_t size = FIRST_SLOTS;

	if (count <= capacity(dict))
		return;
	while (capacity_of(dict, size) < count)
		size *= 2;
	if (size - 1 > UINT32_MAX)
		fatal("more than %u distinct values in one table", dict->count);
	uint64_t *slots = memory_zeroed(size, sizeof(*slots));
	dict->mask = (uint32_t)(size - 1);
	for (size_t i = 0; i < old_size; i++) {
		uint32_t at = (uint32_t)(dict->slots[i] >> 32) & dict->mask;

		if (dict->slots[i] == 0)
			continue;
		while (slots[at] != 0)
			at = (at + 1) & dict->mask;
		slots[at] = dict->slots[i];
	}
	free(dict->slots);
	dict->slots = slots;
	dict->values = memory_resize(dict->values, capacity(dict), sizeof(*dict->values));
}

[[gnu::always_inline]] static inline uint64_t *
probe(const struct dict *dict, struct bytes value, uint32_t tag)
{
	for (uint32_t at = tag & dict->mask;; at = (at + 1) & dict->mask) {
		const uint64_t slot = dict->slots[at];

		if (slot == 0 ||
		    (slot >> 32 == tag &&
			bytes_equal_inline(dict->values[(uint32_t)slot - 1], value)))
			return &dict->slots[at];
	}
}

[[gnu::always_inline]] static inline uint32_t
intern(struct dict *dict, struct bytes value, uint32_t tag)
{
	if (dict->count == capacity(dict))
		dict_reserve(dict, (size_t)dict->count + 1);
	uint64_t *slot = probe(dict, value, tag);
	if (*slot == 0) {
		dict->values[dict->count++] =
		    dict->copies != nullptr ? arena_copy(dict->copies, value) : value;
		*slot = (uint64_t)tag << 32 | dict->count;
	}
	return (uint32_t)*slot - 1;
}

uint32_t
dict_intern_hashed(struct dict *dict, struct bytes value, uint64_t hash)
{
	return intern(dict, value, (uint32_t)hash);
}

uint32_t
dict_intern(struct dict *dict, struct bytes value)
{
	return dict_intern_hashed(dict, value, hash_bytes(value));
}

static void
intern_batch(struct dict *dict, const struct bytes *values, size_t count, uint32_t *ids)
{
	const struct bytes *likely[BATCH];
	uint32_t tags[BATCH];

	for (size_t i = 0; i < count; i++) {
		tags[i] = (uint32_t)hash_bytes(values[i]);
		dict_prefetch(dict, tags[i]);
	}
	/* A look-up is a chain of three cache misses, unless the table is small. */
	for (size_t i = 0; i < count && dict->count > CACHED_VALUES; i++)
		__builtin_prefetch(likely[i] = dict_likely_value(dict, tags[i]));
	for (size_t i = 0; i < count && dict->count > CACHED_VALUES; i++)
		prefetch_text(*likely[i]);
	for (size_t i = 0; i < count; i++)
		ids[i] = intern(dict, values[i], tags[i]);
}

/* Where one value makes up most of a column, comparing with it beats hashing. */
static void
intern_batch_mostly(struct dict *dict, const struct bytes *values, size_t count, uint32_t *ids)
{
	const uint32_t usual = dict->usual - 1;
	const struct bytes usual_value = dict->values[usual];

	for (size_t i = 0; i < count; i++)
		ids[i] = bytes_equal_inline(values[i], usual_value) ? usual
								    : dict_intern(dict, values[i]);
}

void
dict_intern_all(struct dict *dict, const struct bytes *values, size_t count, uint32_t *ids)
{
	for (size_t done = 0; done < count; done += BATCH) {
		const size_t size = MIN(count - done, BATCH);
		uint32_t *batch = ids + done;

		(dict->usual > 0 ? intern_batch_mostly : intern_batch)(
		    dict, values + done, size, batch);
		const uint32_t last = batch[size - 1];
		dict->usual =
		    batch[0] == last && batch[size / 3] == last && batch[size * 2 / 3] == last
		    ? last + 1
		    : 0;
	}
}

uint32_t
dict_find(const struct dict *dict, struct bytes value)
{
	if (dict->slots == nullptr)
		return DICT_ABSENT;
	return (uint32_t)*probe(dict, value, (uint32_t)hash_bytes(value)) - 1;
}

size_t
dict_memory(const struct dict *dict)
{
	return slot_count(dict) * sizeof(*dict->slots) + capacity(dict) * sizeof(*dict->values);
}

void
dict_free(struct dict *dict)
{
	free(dict->slots);
	free(dict->values);
	*dict = (struct dict){ .copies = dict->copies, .sharing_bits = dict->sharing_bits };
}
