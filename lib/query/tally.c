/* The distinct values of each group, as pairs of a group's id and a value's. */
#include "base/sort.h"
#include "block/numbers.h"
#include "query/group_state.h"
#include "query/holistic.h"
#include "query/sortkey.h"

/* Times become their numbers, so that spilled and ranked values all read alike. */
static bool
quantities_as_texts(struct collector *collector, struct block *block, const struct column *column,
    struct bytes *texts, struct error *error)
{
	struct quantities quantities;

	if (!quantities_read(&quantities, &collector->measure, block, column, error))
		return false;
	for (uint32_t code = 0; code < column->values.count; code++) {
		const struct decimal number = quantity_at(&quantities, code);
		char *to = arena_reserve(&block->arena, DECIMAL_MOST_BYTES);

		texts[code] = arena_keep(&block->arena,
		    number.scale < 0
			? to
			: decimal_format(to, number,
			      quantities.list != nullptr ? number.scale : column->values.digits));
	}
	return true;
}

static uint64_t *
hash_into_registers(struct arena *arena, struct bytes *texts, uint32_t count)
{
	uint64_t *ranks = ARENA_ZEROS(arena, uint64_t, count);

	for (uint32_t code = 0; code < count; code++)
		if (texts[code].size > 0)
			texts[code] = arena_keep(arena,
			    decimal_format_unsigned(arena_reserve(arena, DECIMAL_MOST_BYTES),
				sketch_register(texts[code], &ranks[code])));
	return ranks;
}

static void
weigh_saved(
    enum tally_kind kind, const struct batch *pairs, const struct values *saved, uint64_t *weights)
{
	struct decimal weight;

	for (size_t row = 0; row < pairs->block->rows; row++) {
		uint64_t *total = &weights[batch_group(pairs, row)];

		if (value_number(saved, values_code(saved, row), &weight))
			*total = tally_combine(kind, *total, (uint64_t)weight.units);
	}
}

bool
tally_gather(struct collector *collector, const struct batch *batch, const struct column *given,
    const struct column *weights, struct tally_batch *gathered, struct error *error)
{
	struct block *block = batch->block;
	struct arena *arena = &block->arena;
	struct column column = *given;

	values_make_distinct(arena, &column.values, block->rows);
	const uint32_t ntexts = column.values.count;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, ntexts);
	if (collector->tally == TALLY_COUNTS && weights == nullptr) {
		if (!quantities_as_texts(collector, block, &column, texts, error))
			return false;
	} else {
		const struct bytes *own = values_texts(arena, &column.values);

		for (uint32_t code = 0; code < ntexts; code++)
			texts[code] = aggregates_skip(&column, code) ? BYTES("") : own[code];
	}
	if (block->rows == 0)
		return true;
	const uint64_t *ranks = collector->tally == TALLY_SKETCH && weights == nullptr
	    ? hash_into_registers(arena, texts, ntexts)
	    : nullptr;
	const struct batch pairs = batch_refine(*batch, &column.values);
	const uint32_t *firsts = batch_first_rows(&pairs);

	*gathered = (struct tally_batch){ .groups = ARENA_ARRAY(arena, uint32_t, pairs.count),
		.codes = ARENA_ARRAY(arena, uint32_t, pairs.count),
		.weights = collector->tally != TALLY_SET ? ARENA_ZEROS(arena, uint64_t, pairs.count)
							 : nullptr,
		.texts = texts,
		.ntexts = ntexts };
	if (gathered->weights != nullptr && weights != nullptr)
		weigh_saved(collector->tally, &pairs, &weights->values, gathered->weights);
	else if (collector->tally == TALLY_COUNTS)
		batch_count_rows(&pairs, gathered->weights);
	for (uint32_t pair = 0; pair < pairs.count; pair++) {
		const uint32_t code = column.values.codes[firsts[pair]];

		gathered->groups[gathered->count] = batch_group(batch, firsts[pair]);
		gathered->codes[gathered->count] = code;
		if (gathered->weights != nullptr)
			gathered->weights[gathered->count] =
			    ranks != nullptr ? ranks[code] : gathered->weights[pair];
		gathered->count += texts[code].size > 0;
	}
	return true;
}

struct merging {
	struct grouping *grouping;
	size_t collector;
	const struct tally_batch *batch;
	const uint32_t *group_ids; /* by pair */
	const uint32_t *value_ids; /* by code */
};

static void
merge_pairs(void *context, uint32_t shard, const uint32_t *items, size_t count)
{
	enum { CHUNK = 512 };
	const struct merging *job = context;
	const enum tally_kind kind = job->grouping->collectors[job->collector]->tally;
	struct holding *holding = &job->grouping->holdings[shard][job->collector];
	const size_t memory_before = intset_memory(&holding->pairs);
	uint64_t keys[CHUNK];
	uint32_t ids[CHUNK];

	for (size_t size; (size = MIN(count, CHUNK)) > 0; items += size, count -= size) {
		for (size_t i = 0; i < size; i++)
			keys[i] = (uint64_t)shard_index_of(job->group_ids[items[i]]) << 32 |
			    job->value_ids[job->batch->codes[items[i]]];
		intset_intern_all(&holding->pairs, keys, size, ids);
		if (kind == TALLY_SET)
			continue;
		uint64_t *weights =
		    holding_reserve(job->grouping, holding, holding->pairs.count, sizeof(*weights));
		for (size_t i = 0; i < size; i++)
			weights[ids[i]] =
			    tally_combine(kind, weights[ids[i]], job->batch->weights[items[i]]);
	}
	job->grouping->memory_used += intset_memory(&holding->pairs) - memory_before;
	if (holding->pairs.count >> 30 != 0)
		job->grouping->keys.is_crowded = true;
}

void
tally_merge(struct grouping *grouping, size_t collector, struct arena *arena,
    const struct tally_batch *batch, const uint32_t *ids)
{
	uint32_t *value_ids = ARENA_ARRAY(arena, uint32_t, batch->ntexts);
	uint32_t *group_ids = ARENA_ARRAY(arena, uint32_t, batch->count);
	struct merging job = { grouping, collector, batch, group_ids, value_ids };

	if (batch->count == 0)
		return;
	shards_intern(&grouping->tallies[collector]->values, arena, batch->texts, batch->ntexts,
	    value_ids, nullptr, nullptr);
	for (uint32_t pair = 0; pair < batch->count; pair++)
		group_ids[pair] = ids[batch->groups[pair]];
	shards_visit(&grouping->keys, arena, group_ids, batch->count, merge_pairs, &job);
}

void
tallies_forget_ranks(struct grouping *grouping)
{
	for (size_t i = 0; i < grouping->ncollectors; i++) {
		struct tally *tally = grouping->tallies[i];

		if (tally == nullptr || tally->ranking == nullptr)
			continue;
		arena_free(&tally->ranking->arena);
		free(tally->ranking);
		tally->ranking = nullptr;
	}
}

static struct ranking *
rank_values(const struct shards *shards)
{
	struct ranking *ranking = NEW(struct ranking);
	struct arena scratch = { 0 };
	uint32_t count = 0;

	for (size_t shard = 0; shard < SHARDS; count += shards->list[shard++].dict.count)
		ranking->starts[shard] = count;
	struct bytes *texts = ARENA_ARRAY(&scratch, struct bytes, count);
	for (size_t shard = 0; shard < SHARDS; shard++)
		for (uint32_t id = 0; id < shards->list[shard].dict.count; id++)
			texts[ranking->starts[shard] + id] = shards->list[shard].dict.values[id];
	const struct bytes *keys =
	    sortkeys_of(&scratch, &(struct values){ .count = count, .texts = texts }, false, false);
	uint32_t *order = ARENA_ARRAY(&scratch, uint32_t, count);

	sort_texts(keys, count, order);
	ranking->ranks = ARENA_ARRAY(&ranking->arena, uint32_t, count);
	ranking->numbers = ARENA_ARRAY(&ranking->arena, struct decimal, count);
	for (uint32_t rank = 0; rank < count; rank++) {
		ranking->ranks[order[rank]] = rank;
		if (!decimal_parse(texts[order[rank]], &ranking->numbers[rank]))
			ranking->numbers[rank] = DECIMAL_MISSING;
	}
	arena_free(&scratch);
	return ranking;
}

void
tallies_rank(struct grouping *grouping)
{
	for (size_t i = 0; i < grouping->ncollectors; i++)
		if (grouping->tallies[i] != nullptr &&
		    grouping->collectors[i]->tally == TALLY_COUNTS)
			grouping->tallies[i]->ranking = rank_values(&grouping->tallies[i]->values);
}

const struct pair *
tally_pairs(const struct grouping *grouping, size_t collector, size_t shard, uint32_t first,
    uint32_t count, struct arena *arena)
{
	const struct holding *holding = &grouping->holdings[shard][collector];
	const struct ranking *ranking = grouping->tallies[collector]->ranking;
	const uint64_t *keys = holding->pairs.keys, *weights = holding->states;
	struct pair *pairs = ARENA_ARRAY(arena, struct pair, count);

	if (ranking == nullptr) {
		for (uint32_t i = first; i < first + count; i++)
			pairs[i - first] = (struct pair){ (uint32_t)(keys[i] >> 32),
				(uint32_t)keys[i], weights != nullptr ? weights[i] : 1 };
		return pairs;
	}
	struct sort_entry *entries = memory_resize(nullptr, count, 2 * sizeof(*entries));
	for (uint32_t i = first; i < first + count; i++)
		entries[i - first] = (struct sort_entry){
			ranking->ranks[ranking->starts[shard_of((uint32_t)keys[i])] +
			    shard_index_of((uint32_t)keys[i])],
			i
		};
	sort_entries(entries, entries + count, count);
	for (uint32_t i = 0; i < count; i++)
		pairs[i] = (struct pair){ (uint32_t)(keys[entries[i].index] >> 32),
			(uint32_t)entries[i].key, weights[entries[i].index] };
	free(entries);
	return pairs;
}

struct bytes
tally_value_text(const struct grouping *grouping, size_t collector, uint32_t value)
{
	return grouping->tallies[collector]
	    ->values.list[shard_of(value)]
	    .dict.values[shard_index_of(value)];
}
