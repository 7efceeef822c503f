#include "query/shards.h"

#include "base/hash.h"

enum { AHEAD = 8 };

struct interning {
	struct shards *shards;
	const struct bytes *texts;
	const uint32_t *hashes;
	uint32_t *ids;
	shard_visitor *then;
	void *context;
};

void
shards_init(struct shards *shards)
{
	for (struct shard *shard = shards->list; shard < shards->list + SHARDS; shard++)
		*shard = (struct shard){ .lock = LOCK_FREE,
			.dict = { .copies = &shard->copies, .sharing_bits = SHARD_BITS } };
}

void
shards_visit(struct shards *shards, struct arena *arena, const uint32_t *ids, uint32_t count,
    shard_visitor *visit, void *context)
{
	uint32_t *items = ARENA_ARRAY(arena, uint32_t, count), ends[SHARDS] = { 0 },
		 sizes[SHARDS] = { 0 };

	for (uint32_t i = 0; i < count; i++)
		sizes[shard_of(ids[i])]++;
	for (uint32_t shard = 1; shard < SHARDS; shard++)
		ends[shard] = ends[shard - 1] + sizes[shard - 1];
	for (uint32_t i = 0; i < count; i++)
		items[ends[shard_of(ids[i])]++] = i;
	/* A shard that is busy is passed over at first, so threads do not queue behind each other.
	 */
	for (uint32_t turn = 0; turn < 3 * SHARDS; turn++) {
		const uint32_t shard = turn % SHARDS;
		struct lock *lock = &shards->list[shard].lock;

		if (sizes[shard] == 0 || (turn < 2 * SHARDS && !lock_try(lock)))
			continue;
		if (turn >= 2 * SHARDS)
			lock_take(lock);
		visit(context, shard, items + ends[shard] - sizes[shard], sizes[shard]);
		lock_release(lock);
		sizes[shard] = 0;
	}
}

static void
intern_items(void *context, uint32_t number, const uint32_t *items, size_t count)
{
	const struct interning *job = context;
	struct shard *shard = &job->shards->list[number];
	struct dict *dict = &shard->dict;
	const size_t memory_before = dict_memory(dict) + shard->copies.held;

	dict_reserve(dict, count);
	/* A look-up is a chain of cache misses; each is started some items before it is needed. */
	for (size_t i = 0; i < count; i++) {
		if (i + (size_t)3 * AHEAD < count) {
			dict_prefetch(dict, job->hashes[items[i + (size_t)3 * AHEAD]]);
			__builtin_prefetch(&job->texts[items[i + (size_t)3 * AHEAD]]);
			__builtin_prefetch(
			    dict_likely_value(dict, job->hashes[items[i + (size_t)2 * AHEAD]]));
			const struct bytes *likely =
			    dict_likely_value(dict, job->hashes[items[i + AHEAD]]);
			prefetch_text(*likely);
			prefetch_text(job->texts[items[i + AHEAD]]);
		}
		job->ids[items[i]] |=
		    dict_intern_hashed(dict, job->texts[items[i]], job->hashes[items[i]]);
	}
	job->shards->memory += dict_memory(dict) + shard->copies.held - memory_before;
	if (dict->count >> (SHARD_SHIFT - 1) != 0)
		job->shards->is_crowded = true;
	if (job->then != nullptr)
		job->then(job->context, number, items, count);
}

void
shards_intern(struct shards *shards, struct arena *arena, const struct bytes *texts, uint32_t count,
    uint32_t *ids, shard_visitor *then, void *context)
{
	uint32_t *hashes = ARENA_ARRAY(arena, uint32_t, count);
	struct interning job = { shards, texts, hashes, ids, then, context };

	for (uint32_t i = 0; i < count; i++) {
		if (i + AHEAD < count)
			prefetch_text(texts[i + AHEAD]);
		const uint64_t hash = hash_bytes(texts[i]);

		hashes[i] = (uint32_t)hash;
		ids[i] = (uint32_t)(hash >> (64 - SHARD_BITS)) << SHARD_SHIFT;
	}
	shards_visit(shards, arena, ids, count, intern_items, &job);
}

void
shards_free(struct shards *shards)
{
	for (struct shard *shard = shards->list; shard < shards->list + SHARDS; shard++) {
		dict_free(&shard->dict);
		arena_free(&shard->copies);
	}
	shards->memory = 0;
	shards->is_crowded = false;
}
