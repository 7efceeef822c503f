/* Distinct byte strings in tables that their hashes pick, so that all threads can add at once. */
#ifndef LOGCOL_QUERY_SHARDS_H
#define LOGCOL_QUERY_SHARDS_H

#include <stdatomic.h>

#include "base/dict.h"
#include "base/threads.h"

/* An id is the shard above the id within it. */
enum { SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS, SHARD_SHIFT = 32 - SHARD_BITS };

struct shard {
	struct lock lock;
	struct arena copies;
	struct dict dict;
};

struct shards {
	struct shard list[SHARDS];
	atomic_size_t memory;
	atomic_bool is_crowded; /* some shard has used half of its ids */
};

static inline uint32_t
shard_of(uint32_t id)
{
	return id >> SHARD_SHIFT;
}

static inline uint32_t
shard_index_of(uint32_t id)
{
	return id & ((1U << SHARD_SHIFT) - 1);
}

/* Called with the shard locked, for the items that fall in it. */
typedef void shard_visitor(void *context, uint32_t shard, const uint32_t *items, size_t count);

void shards_init(struct shards *);
/* Gives each text's id. Afterwards, for each shard and under the same lock, visits if it may. */
void shards_intern(struct shards *, struct arena *, const struct bytes *texts, uint32_t count,
    uint32_t *ids, shard_visitor *, void *context);
/* Visits the items by the shard of their ids. */
void shards_visit(struct shards *, struct arena *, const uint32_t *ids, uint32_t count,
    shard_visitor *, void *context);
/* Leaves them empty and ready for use. */
void shards_free(struct shards *);

#endif
