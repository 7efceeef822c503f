#include "base/sort.h"

#include "base/memory.h"

/*
 * Sorts by seven bytes at a time, held as an integer, and goes deeper only among ties. So the long
 * prefixes that URLs share are read once, and no choice of texts makes it quadratic.
 */
enum { STEP = 7, FEW = 24, MANY = 192 };

struct range {
	uint32_t start, count;
	size_t depth;
};

/* The lowest byte says how many of the seven exist; STEP + 1 if more follow. */
static uint64_t
key_at(struct bytes text, size_t depth)
{
	const size_t left = text.size - depth;
	uint64_t key = left;

	if (left > STEP)
		return (__builtin_bswap64(load_u64(text.data + depth)) & ~UINT64_C(0xff)) |
		    (STEP + 1);
	for (size_t i = 0; i < left; i++)
		key |= (uint64_t)(uint8_t)text.data[depth + i] << (56 - 8 * i);
	return key;
}

static void
sort_by_insertion(struct sort_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const struct sort_entry moved = entries[i];
		size_t at = i;

		for (; at > 0 && entries[at - 1].key > moved.key; at--)
			entries[at] = entries[at - 1];
		entries[at] = moved;
	}
}

/* Splits on the highest bits in which the keys differ. Each level settles at least four bits. */
void
sort_entries(struct sort_entry *entries, struct sort_entry *spare, size_t count)
{
	uint32_t ends[256];
	uint64_t differing = 0;

	if (count <= FEW) {
		sort_by_insertion(entries, count);
		return;
	}
	for (size_t i = 1; i < count; i++)
		differing |= entries[i].key ^ entries[0].key;
	if (differing == 0)
		return;
	const int bits = count > MANY ? 8 : 5,
		  shift = MAX(64 - __builtin_clzll(differing) - bits, 0);
	const size_t nbuckets = (size_t)1 << bits;

	memset(ends, 0, nbuckets * sizeof(*ends));
	for (size_t i = 0; i < count; i++)
		ends[entries[i].key >> shift & (nbuckets - 1)]++;
	for (uint32_t bucket = 0, total = 0; bucket < nbuckets; bucket++) {
		total += ends[bucket];
		ends[bucket] = total - ends[bucket];
	}
	for (size_t i = 0; i < count; i++)
		spare[ends[entries[i].key >> shift & (nbuckets - 1)]++] = entries[i];
	memcpy(entries, spare, count * sizeof(*entries));
	for (size_t bucket = 0, start = 0; bucket < nbuckets; start = ends[bucket++])
		if (ends[bucket] - start > 1)
			sort_entries(entries + start, spare, ends[bucket] - start);
}

/* Passes over what all the texts share, and gives the depth of the keys. */
static size_t
load_keys(struct sort_entry *tied, size_t count, const struct bytes *texts, size_t depth)
{
	const struct bytes first = bytes_after(texts[tied[0].index], depth);
	size_t shared = first.size;

	for (size_t i = count - 1; i > 0 && shared > 0; i--)
		shared = bytes_shared_prefix(
		    (struct bytes){ first.data, shared }, bytes_after(texts[tied[i].index], depth));
	for (size_t i = 0; i < count; i++)
		tied[i].key = key_at(texts[tied[i].index], depth + shared);
	return depth + shared;
}

void
sort_texts(const struct bytes *texts, uint32_t count, uint32_t *order)
{
	struct sort_entry *entries = memory_resize(nullptr, count, 2 * sizeof(*entries));
	struct range *ties = memory_resize(nullptr, count / 2 + 1, sizeof(*ties));
	size_t nties = 0;

	for (uint32_t i = 0; i < count; i++)
		entries[i].index = i;
	for (ties[nties++] = (struct range){ 0, count, 0 }; nties > 0 && count > 0;) {
		const struct range range = ties[--nties];
		struct sort_entry *tied = entries + range.start;

		const size_t depth = load_keys(tied, range.count, texts, range.depth);

		sort_entries(tied, entries + count, range.count);
		for (uint32_t start = 0, end = 0; start < range.count; start = end) {
			while (end < range.count && tied[end].key == tied[start].key)
				end++;
			if (end - start > 1 && (tied[start].key & 0xff) > STEP)
				ties[nties++] = (struct range){ range.start + start, end - start,
					depth + STEP };
		}
	}
	for (uint32_t i = 0; i < count; i++)
		order[i] = entries[i].index;
	free(entries);
	free(ties);
}
