/*
 * Inside a grouping. A block is first grouped by itself, on codes, and its groups are then merged
 * into shards that the key's hash picks. Threads share the shards, so nothing is left to merge
 * at the end; a shard is also what is spilled, and what one thread finishes.
 */
#ifndef LOGCOL_QUERY_GROUP_STATE_H
#define LOGCOL_QUERY_GROUP_STATE_H

#include "base/intset.h"
#include "query/group.h"
#include "query/runs.h"
#include "query/shards.h"

/* What one collector holds for the groups of one shard. */
struct holding {
	size_t capacity;
	void *states; /* an accumulator's, by group; or a tally's weights, by pair */
	struct intset pairs; /* a tally's: the group above the value's id */
};

/* A tally's values in ascending order, where it needs that. */
struct ranking {
	uint32_t starts[SHARDS]; /* of each shard's values in the next */
	uint32_t *ranks;
	struct decimal *numbers; /* by rank */
	struct arena arena;
};

struct tally {
	struct shards values;
	struct ranking *ranking; /* null unless answers are being read */
};

struct grouping {
	struct group_plan plan;
	size_t ncollectors;
	struct collector **collectors; /* those of the aggregates, and then perhaps the strikes */
	struct collector strikes; /* a count that no row adds to */
	struct sink rows_sink, partials_sink;
	atomic_int *key_types;

	struct gate gate; /* shut while spilling */
	struct shards keys;
	struct holding *holdings[SHARDS]; /* by collector; the shard's lock guards them */
	struct tally **tallies; /* by collector; null for an accumulator */
	atomic_size_t memory_used;
	struct scratch scratch;
	struct runs spilled[SHARDS];

	/* For pct: rows for each value of the per key. */
	const struct grouping *whole;
	struct lock totals_lock;
	struct arena totals_copies;
	struct dict totals_keys;
	size_t ntotals;
	uint64_t *totals;
};

/* One group may hold all the pairs, and work on them takes several times their room. */
enum { PAIRS_AT_ONCE = 1 << 17 };
/* In a block, since sorting it takes hundreds of bytes for each. */
enum { PARTIAL_ROWS = 1 << 15 };

/* One distinct value of one group. */
struct pair {
	uint32_t group;
	uint32_t value; /* its id among the tally's values, or its rank where they are ranked */
	uint64_t weight;
};

/* Some groups, to be made a block. Arrays are by collector or aggregate, and then by group. */
struct slab {
	uint32_t count;
	struct bytes *keys;
	void **states;
	struct fold **folds; /* for answers */
};

/* A tally's part of a partial row. */
struct tally_row {
	struct bytes key;
	size_t collector;
	struct bytes value;
	uint64_t weight;
};

static inline bool
part_includes(size_t wanted, size_t part)
{
	return wanted == ALL_PARTS || wanted == part;
}

static inline uint64_t
tally_combine(enum tally_kind kind, uint64_t a, uint64_t b)
{
	return kind == TALLY_COUNTS ? a + b : MAX(a, b);
}

/* query/tally.c. A block's part of one tally, made before any lock is taken. */
struct tally_batch {
	uint32_t count;
	uint32_t *groups, *codes;
	uint64_t *weights;
	const struct bytes *texts; /* by code; empty for what is skipped */
	uint32_t ntexts;
};

[[nodiscard]] bool tally_gather(struct collector *, const struct batch *,
    const struct column *given, const struct column *weights, struct tally_batch *, struct error *);
/* ids gives each of the batch's groups' id among the keys. */
void tally_merge(struct grouping *, size_t collector, struct arena *, const struct tally_batch *,
    const uint32_t *ids);
/* Call with no thread adding. */
void tallies_rank(struct grouping *);
void tallies_forget_ranks(struct grouping *);
/* Some of a shard's pairs; in ascending order of value, where the values are ranked. */
const struct pair *tally_pairs(const struct grouping *, size_t collector, size_t shard,
    uint32_t first, uint32_t count, struct arena *);
/* For a value that is not ranked. */
struct bytes tally_value_text(const struct grouping *, size_t collector, uint32_t value);

/* query/group.c */
void *holding_reserve(struct grouping *, struct holding *, size_t count, size_t size);
void grouping_forget(struct grouping *);

/* query/spill.c */
void grouping_spill(struct grouping *);
bool grouping_has_spilled(const struct grouping *);

/* Reads a spilled shard back, a slab at a time. */
struct unspill {
	const struct grouping *grouping;
	size_t part; /* of the partial rows */
	struct merger *merger;
	struct buffer last_key;
};

/* Answers are folded into the slab; for partials, rows is set. False when nothing is left. */
bool unspill_slab(
    struct unspill *, struct arena *, struct slab *, struct tally_row **rows, size_t *nrows);

/* query/slab.c */
void slab_begin(
    struct slab *, const struct grouping *, struct arena *, uint32_t most_groups, bool with_folds);
void slab_fold(const struct slab *, const struct grouping *, size_t collector, uint32_t group,
    struct decimal value, uint64_t weight);
bool slab_is_struck(const struct slab *, const struct grouping *, uint32_t group);
void slab_to_answers(const struct slab *, const struct grouping *, struct block *);
void slab_to_partials(const struct slab *, const struct grouping *, size_t part,
    const struct tally_row *, size_t nrows, struct block *);

#endif
