#include "log/lexicon.h"

#include "base/hash.h"
#include "base/scan.h"

/*
 * A short text is its own entry: padded with zeros, with its size in the last byte. A long one has
 * the address of its copy, and then its hash, its size and IS_LONG.
 */
struct lexicon_entry {
	union {
		uint64_t head;
		const char *copy;
	};
	uint64_t tail;
};

static constexpr uint64_t IS_LONG = UINT64_C(1) << 63;

/* A slot holds the place of an entry and, above it, some of the hash. Place 0 equals no text. */
enum { PLACE_MASK = (1 << 19) - 1, FIRST_SLOTS = 256, SPARSE_SLOTS = 1 << 16 };
enum { LONGEST_SHORT = 15, CLASS_BYTES = 32, CLASSES = 8, CACHED_TEXTS = 4096, GROUP = 64 };

static inline struct lexicon_entry
short_entry(struct bytes text)
{
	static const uint8_t masks[32] = { 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
		255, 255, 255, 255, 255 };
	const uint8_t *mask = masks + 16 - text.size;

	return (struct lexicon_entry){ .head = load_u64(text.data) & load_u64(mask),
		.tail =
		    (load_u64(text.data + 8) & load_u64(mask + 8)) | (uint64_t)text.size << 56 };
}

static inline struct lexicon_entry
long_entry(struct bytes text)
{
	return (struct lexicon_entry){ .copy = text.data,
		.tail = IS_LONG | (uint64_t)text.size << 32 | (uint32_t)hash_bytes(text) };
}

static inline size_t
size_of(struct lexicon_entry entry)
{
	return entry.tail >= IS_LONG ? (entry.tail - IS_LONG) >> 32 : entry.tail >> 56;
}

static inline uint32_t
hash_short(struct lexicon_entry entry)
{
	return (uint32_t)hash_fold(entry.head ^ hash_secret[0], entry.tail ^ hash_secret[1]);
}

static inline uint32_t
hash_of(struct lexicon_entry entry)
{
	const uint32_t if_short = hash_short(entry);

	return entry.tail >= IS_LONG ? (uint32_t)entry.tail : if_short;
}

static inline uint32_t
capacity(const struct lexicon *lexicon)
{
	return lexicon->mask >> (lexicon->mask < 2 * SPARSE_SLOTS ? 2 : 1);
}

/* The earliest texts, which are mostly the commonest, keep the slots that are tried first. */
static void
grow(struct lexicon *lexicon)
{
	const size_t old_size = (size_t)lexicon->mask + 1;
	const size_t size = MAX(old_size * (old_size < SPARSE_SLOTS ? 4 : 2), FIRST_SLOTS);
	const uint32_t mask = lexicon->mask = (uint32_t)size - 1;

	free(lexicon->slots);
	uint32_t *slots = lexicon->slots = memory_zeroed(size, sizeof(*slots));
	struct lexicon_entry *entries = lexicon->entries =
	    memory_resize(lexicon->entries, capacity(lexicon) + 1, sizeof(*entries));
	entries[0] = (struct lexicon_entry){ .tail = IS_LONG };
	for (uint32_t place = 1, count = lexicon->count; place <= count; place++) {
		const uint32_t hash = hash_of(entries[place]);
		uint32_t at = hash & mask;

		while (slots[at] != 0)
			at = (at + 1) & mask;
		slots[at] = (hash & ~(uint32_t)PLACE_MASK) | place;
	}
}

/* The entry's slot, or the free one for it. */
static inline uint32_t *
probe(const struct lexicon *lexicon, struct lexicon_entry entry, uint32_t hash)
{
	for (uint32_t at = hash & lexicon->mask;; at = (at + 1) & lexicon->mask) {
		uint32_t *slot = &lexicon->slots[at];
		const struct lexicon_entry *known = &lexicon->entries[*slot & PLACE_MASK];

		if (*slot == 0 ||
		    ((*slot ^ hash) <= PLACE_MASK && known->tail == entry.tail &&
			(entry.tail < IS_LONG
				? known->head == entry.head
				: memcmp(known->copy, entry.copy, size_of(entry)) == 0)))
			return slot;
	}
}

static inline uint32_t
intern(struct lexicon *lexicon, struct lexicon_entry entry, uint32_t hash)
{
	if (lexicon->count == capacity(lexicon))
		grow(lexicon);
	uint32_t *slot = probe(lexicon, entry, hash);
	if (*slot == 0) {
		if (entry.tail >= IS_LONG)
			entry.copy = arena_copy(
			    lexicon->copies, (struct bytes){ entry.copy, size_of(entry) })
					 .data;
		lexicon->entries[++lexicon->count] = entry;
		*slot = (hash & ~(uint32_t)PLACE_MASK) | lexicon->count;
	}
	return (*slot & PLACE_MASK) - 1;
}

/* For a table that stays in the cache. Gives how many were short, and in their first slots. */
[[gnu::noinline]] static size_t
find_short(const struct lexicon *lexicon, const struct bytes *texts, size_t count,
    uint32_t *restrict codes)
{
	const struct lexicon_entry *entries = lexicon->entries;
	const uint32_t *slots = lexicon->slots, mask = lexicon->mask;
	size_t i = 0;

	for (; i < count && texts[i].size <= LONGEST_SHORT; i++) {
		const struct lexicon_entry entry = short_entry(texts[i]);
		const uint32_t place = slots[hash_short(entry) & mask] & PLACE_MASK;

		if (entries[place].head != entry.head || entries[place].tail != entry.tail)
			break;
		codes[i] = place - 1;
	}
	return i;
}

/*
 * A few long texts mostly differ at their ends, which is quicker to hash. Gives how many it took
 * before too many guesses failed.
 */
static size_t
intern_by_ends(
    struct lexicon *lexicon, const struct bytes *texts, size_t count, uint32_t *restrict codes)
{
	enum { END_BITS = 10, MOST_FAILURES = 16, REST = 64 };
	size_t i = 0;

	if (lexicon->by_end == nullptr)
		lexicon->by_end = memory_zeroed(1 << END_BITS, sizeof(*lexicon->by_end));
	for (size_t failures = 0; i < count && failures < MOST_FAILURES; i++) {
		const struct bytes text = texts[i];
		const size_t end_size = MIN(text.size, LONGEST_SHORT);
		const struct lexicon_entry end =
		    short_entry(bytes_after(text, text.size - end_size));
		uint16_t *place =
		    &lexicon->by_end[((end.head + text.size) * UINT64_C(0x9e3779b97f4a7c15) +
					 end.tail * UINT64_C(0xc2b2ae3d27d4eb4f)) >>
			(64 - END_BITS)];
		const struct lexicon_entry *known = &lexicon->entries[*place];
		const bool is_short = text.size <= LONGEST_SHORT;

		if (is_short ? known->head != end.head || known->tail != end.tail
			     : known->tail >> 32 != (IS_LONG >> 32 | text.size) ||
			    !bytes_equal_inline((struct bytes){ known->copy, text.size }, text)) {
			const struct lexicon_entry entry = is_short ? end : long_entry(text);

			*place = (uint16_t)(intern(lexicon, entry, hash_of(entry)) + 1);
			failures++;
		}
		codes[i] = *place - 1U;
	}
	lexicon->rest = i < count ? REST : 0;
	return i;
}

/* Many fields never change. */
static size_t
find_only(const struct lexicon *lexicon, const struct bytes *texts, size_t count, uint32_t *codes)
{
	const struct lexicon_entry only = lexicon->entries[1];
	const size_t size = size_of(only);
	const uint64_t mask = low_bytes_mask(MIN(size, 8));
	size_t i = 0;

	while (size <= 8 && i < count && texts[i].size == size &&
	    (load_u64(texts[i].data) & mask) == only.head)
		i++;
	memset(codes, 0, i * sizeof(*codes));
	return i;
}

/* Up to 64 texts. Sets of them are bits, which unlike lists cost no stores. */
struct group {
	const struct bytes *texts;
	size_t count;
	uint64_t classes[CLASSES]; /* by size; the first are the short ones */
	struct lexicon_entry entries[GROUP];
	uint32_t hashes[GROUP];
};

static void
classify(struct group *group)
{
	uint8_t classes[GROUP + MEMORY_SLACK], bits[8];
	uint64_t all = 0;
	size_t nshort = 0;

	memset(group->classes, 0, sizeof(group->classes));
	while (nshort < group->count && group->texts[nshort].size <= LONGEST_SHORT)
		nshort++;
	if (nshort == group->count) {
		group->classes[0] = UINT64_MAX >> (GROUP - nshort);
		return;
	}
	for (size_t i = 0; i < group->count; i++) {
		const size_t size = group->texts[i].size;

		classes[i] = (uint8_t)(MIN((size + CLASS_BYTES - 1) / CLASS_BYTES, CLASSES - 1) &
		    -(size_t)(size > LONGEST_SHORT));
		all |= UINT64_C(1) << classes[i];
	}
	FOR_EACH_BIT(class, all)
	{
		scan->mark((struct bytes){ (char *)classes, group->count }, (char)class,
		    (char)class, bits);
		group->classes[class] = load_u64(bits);
	}
}

/* Taken in order of size, texts are hashed and compared with few mispredicted branches. */
static void
hash_group(const struct lexicon *lexicon, struct group *restrict group)
{
	const uint32_t *slots = lexicon->slots, mask = lexicon->mask;

	FOR_EACH_BIT(i, group->classes[0])
	{
		group->entries[i] = short_entry(group->texts[i]);
		group->hashes[i] = hash_short(group->entries[i]);
		__builtin_prefetch(&slots[group->hashes[i] & mask]);
	}
	for (size_t class = 1; class < CLASSES; class++) {
		FOR_EACH_BIT(i, group->classes[class])
		{
			group->entries[i] = long_entry(group->texts[i]);
			group->hashes[i] = (uint32_t)group->entries[i].tail;
			__builtin_prefetch(&slots[group->hashes[i] & mask]);
		}
	}
}

/*
 * Gives the texts that are in their first slots. A look-up is a chain of up to three cache misses,
 * and each loop starts all of one kind.
 */
static uint64_t
find_group(const struct lexicon *lexicon, const struct group *group, uint32_t *restrict codes)
{
	const struct lexicon_entry *entries = lexicon->entries;
	uint64_t found = 0;

	for (size_t i = 0; i < group->count; i++) {
		const uint32_t place =
		    lexicon->slots[group->hashes[i] & lexicon->mask] & PLACE_MASK;

		__builtin_prefetch(&entries[place]);
		codes[i] = place - 1;
	}
	for (size_t i = group->count; i-- > 0;) {
		const struct lexicon_entry *known = &entries[codes[i] + 1],
					   *entry = &group->entries[i];

		found = 2 * found +
		    ((known->tail == entry->tail) &
			((known->head == entry->head) | (entry->tail >= IS_LONG)));
	}
	FOR_EACH_BIT(i, lexicon->count > CACHED_TEXTS ? found & ~group->classes[0] : 0)
	prefetch_text((struct bytes){ entries[codes[i] + 1].copy, group->texts[i].size });
	for (size_t class = 1; class < CLASSES; class++)
		FOR_EACH_BIT(i, group->classes[class] & found)
	if (memcmp(entries[codes[i] + 1].copy, group->texts[i].data, group->texts[i].size) != 0)
		found &= ~(UINT64_C(1) << i);
	return found;
}

static void
intern_group(struct lexicon *lexicon, const struct bytes *texts, size_t count, uint32_t *codes)
{
	struct group group;

	group.texts = texts;
	group.count = count;
	classify(&group);
	hash_group(lexicon, &group);
	FOR_EACH_BIT(i, ~find_group(lexicon, &group, codes) & UINT64_MAX >> (GROUP - count))
	codes[i] = intern(lexicon, group.entries[i], group.hashes[i]);
}

void
lexicon_intern(struct lexicon *lexicon, const struct bytes *texts, size_t count, uint32_t *codes)
{
	size_t done = lexicon->count == 1 ? find_only(lexicon, texts, count, codes) : 0;

	if (lexicon->slots == nullptr)
		grow(lexicon);
	while (done < count && lexicon->count <= CACHED_TEXTS &&
	    (done += find_short(lexicon, texts + done, count - done, codes + done)) < count &&
	    texts[done].size <= LONGEST_SHORT) {
		const struct lexicon_entry entry = short_entry(texts[done]);

		codes[done++] = intern(lexicon, entry, hash_short(entry));
	}
	if (lexicon->rest > 0)
		lexicon->rest--;
	else if (done < count && lexicon->count <= CACHED_TEXTS)
		done += intern_by_ends(lexicon, texts + done, count - done, codes + done);
	for (; done < count; done += GROUP)
		intern_group(lexicon, texts + done, MIN(count - done, GROUP), codes + done);
}

bool
lexicon_find(const struct lexicon *lexicon, struct bytes text, uint32_t *code)
{
	char padded[LEXICON_SLACK] = { 0 };
	const struct lexicon_entry entry = text.size > LONGEST_SHORT
	    ? long_entry(text)
	    : short_entry((struct bytes){ memcpy(padded, text.data, text.size), text.size });

	*code = (*probe(lexicon, entry, hash_of(entry)) & PLACE_MASK) - 1;
	return *code != UINT32_MAX;
}

struct bytes *
lexicon_texts(const struct lexicon *lexicon)
{
	struct bytes *texts = ARENA_ARRAY(lexicon->copies, struct bytes, lexicon->count);
	char *to = arena_reserve(lexicon->copies, (size_t)lexicon->count * LONGEST_SHORT);

	for (uint32_t code = 0; code < lexicon->count; code++) {
		const struct lexicon_entry entry = lexicon->entries[code + 1];
		const uint64_t words[] = { htole64(entry.head), htole64(entry.tail) };
		const bool is_long = entry.tail >= IS_LONG;

		memcpy(to, words, sizeof(words));
		texts[code] = (struct bytes){ is_long ? entry.copy : to, size_of(entry) };
		to += is_long ? 0 : size_of(entry);
	}
	arena_keep(lexicon->copies, to);
	return texts;
}

void
lexicon_free(struct lexicon *lexicon)
{
	free(lexicon->slots);
	free(lexicon->entries);
	free(lexicon->by_end);
}
