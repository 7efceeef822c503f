/*
 * Groups that do not fit in memory. Each shard is written as a sorted run, and its runs are merged
 * when it is read. A run puts a group's values right after it, in order, so even a group that is
 * larger than memory is finished in one pass.
 *
 * A record's key is the group's key as a string; for a tally, then the collector and the value's
 * sort key. Its payload is the accumulators' states; for a tally, the weight and the value.
 */

#include "base/sort.h"
#include "base/wire.h"
#include "block/numbers.h"
#include "query/group_state.h"
#include "query/sortkey.h"

enum { SLAB_GROUPS = 1 << 15, SLAB_BYTES = 4 << 20 };

static size_t
states_size(const struct grouping *grouping)
{
	size_t size = 0;

	for (size_t i = 0; i < grouping->ncollectors; i++)
		size += grouping->collectors[i]->kind != nullptr
		    ? grouping->collectors[i]->kind->size
		    : 0;
	return size;
}

static struct bytes
record_key(
    struct arena *arena, struct bytes group_key, size_t collector, const struct bytes *value_key)
{
	char *to = arena_reserve(arena,
	    (size_t)2 * VARINT_MOST_BYTES + group_key.size +
		(value_key != nullptr ? value_key->size : 0));

	to = mempcpy(varint_put(to, group_key.size), group_key.data, group_key.size);
	if (value_key != nullptr)
		to = mempcpy(varint_put(to, collector), value_key->data, value_key->size);
	return arena_keep(arena, to);
}

static void
write_run(struct grouping *grouping, size_t shard, struct buffer *run)
{
	struct runs *runs = &grouping->spilled[shard];

	if (run->size > 0)
		APPEND(runs->list, runs->count) =
		    run_to_scratch(&grouping->scratch, buffer_bytes(run));
	buffer_free(run);
}

static void
spill_states(struct grouping *grouping, size_t shard, struct arena *arena)
{
	const struct dict *groups = &grouping->keys.list[shard].dict;
	struct bytes *keys = ARENA_ARRAY(arena, struct bytes, groups->count);
	uint32_t *order = ARENA_ARRAY(arena, uint32_t, groups->count);
	const size_t payload_size = states_size(grouping);
	struct buffer run = { 0 };

	for (uint32_t group = 0; group < groups->count; group++)
		keys[group] = record_key(arena, groups->values[group], 0, nullptr);
	sort_texts(keys, groups->count, order);
	for (const uint32_t *group = order; group < order + groups->count; group++) {
		char *to = run_add_key(&run, keys[*group], payload_size);

		for (size_t i = 0; i < grouping->ncollectors; i++) {
			const struct accumulator_kind *kind = grouping->collectors[i]->kind;

			if (kind != nullptr)
				to = mempcpy(to,
				    (const char *)grouping->holdings[shard][i].states +
					*group * kind->size,
				    kind->size);
		}
	}
	write_run(grouping, shard, &run);
}

static void
spill_pairs(
    struct grouping *grouping, size_t shard, size_t collector, uint32_t first, uint32_t count)
{
	const struct bytes *groups = grouping->keys.list[shard].dict.values;
	struct arena arena = { 0 };
	const struct pair *pairs = tally_pairs(grouping, collector, shard, first, count, &arena);
	struct bytes *texts = ARENA_ARRAY(&arena, struct bytes, count),
		     *keys = ARENA_ARRAY(&arena, struct bytes, count);
	uint32_t *order = ARENA_ARRAY(&arena, uint32_t, count);
	const bool is_ordered = grouping->collectors[collector]->tally == TALLY_COUNTS;
	char scratch[VARINT_MOST_BYTES];
	struct buffer run = { 0 };

	for (uint32_t i = 0; i < count; i++)
		texts[i] = tally_value_text(grouping, collector, pairs[i].value);
	const struct bytes *value_keys = is_ordered
	    ? sortkeys_of(&arena, &(struct values){ .count = count, .texts = texts }, false, false)
	    : texts;
	for (uint32_t i = 0; i < count; i++)
		keys[i] = record_key(&arena, groups[pairs[i].group], collector, &value_keys[i]);
	sort_texts(keys, count, order);
	for (const uint32_t *i = order; i < order + count; i++) {
		/* Where the value is its own sort key, it is not written twice. */
		const struct bytes text = is_ordered ? texts[*i] : BYTES("");
		const struct bytes weight =
		    bytes_between(scratch, varint_put(scratch, pairs[*i].weight));

		memcpy(mempcpy(run_add_key(&run, keys[*i], weight.size + text.size), weight.data,
			   weight.size),
		    text.data, text.size);
	}
	write_run(grouping, shard, &run);
	arena_free(&arena);
}

static void
spill_shard(void *context, size_t shard)
{
	struct grouping *grouping = context;
	struct arena arena = { 0 };

	spill_states(grouping, shard, &arena);
	arena_free(&arena);
	for (size_t i = 0; i < grouping->ncollectors; i++) {
		const uint32_t count = grouping->holdings[shard][i].pairs.count;

		for (uint32_t done = 0; done < count; done += PAIRS_AT_ONCE)
			spill_pairs(grouping, shard, i, done, MIN(count - done, PAIRS_AT_ONCE));
	}
}

void
grouping_spill(struct grouping *grouping)
{
	threads_for_each(SHARDS, spill_shard, grouping);
	grouping_forget(grouping);
}

bool
grouping_has_spilled(const struct grouping *grouping)
{
	return grouping->scratch.fd >= 0;
}

static void
take_states(const struct grouping *grouping, struct slab *slab, struct bytes payload)
{
	const uint32_t group = slab->count - 1, first = 0;
	alignas(max_align_t) char state[sizeof(struct decimal)];
	struct error error;

	for (size_t i = 0; i < grouping->ncollectors; i++) {
		const struct collector *collector = grouping->collectors[i];

		if (collector->kind == nullptr)
			continue;
		memcpy(state, payload.data, collector->kind->size);
		payload = bytes_after(payload, collector->kind->size);
		if (!collector->kind->merge(slab->states[i], &group, state, &first, 1) &&
		    !accumulator_overflow(&collector->measure, &error))
			fatal_error(&error);
	}
}

/* Takes every record of one value. The result lasts until the next is taken. */
static struct tally_row
take_value(struct unspill *unspill, struct bytes after_group)
{
	const struct record *record = merger_peek(unspill->merger);
	struct buffer *last = &unspill->last_key;
	struct wire key = { .rest = after_group }, payload = { .rest = record->payload };
	struct tally_row row = { .collector = wire_varint(&key), .weight = wire_varint(&payload) };
	const enum tally_kind kind = unspill->grouping->collectors[row.collector]->tally;
	const size_t key_size = record->key.size,
		     value_size = kind == TALLY_COUNTS ? payload.rest.size : key.rest.size;

	last->size = 0;
	buffer_add(last, record->key);
	buffer_add(last, payload.rest);
	row.value = bytes_after(buffer_bytes(last), last->size - value_size);
	for (merger_advance(unspill->merger); (record = merger_peek(unspill->merger)) != nullptr &&
	    bytes_equal(record->key, (struct bytes){ last->data, key_size });
	    merger_advance(unspill->merger))
		row.weight = tally_combine(
		    kind, row.weight, wire_varint(&(struct wire){ .rest = record->payload }));
	return row;
}

bool
unspill_slab(struct unspill *unspill, struct arena *arena, struct slab *slab,
    struct tally_row **rows, size_t *nrows)
{
	const struct grouping *grouping = unspill->grouping;
	const struct record *record;
	size_t bytes = 0;

	slab_begin(slab, grouping, arena, SLAB_GROUPS, rows == nullptr);
	while ((record = merger_peek(unspill->merger)) != nullptr) {
		struct wire key = { .rest = record->key };
		const struct bytes group = wire_string(&key);
		const bool is_new =
		    slab->count == 0 || !bytes_equal(group, slab->keys[slab->count - 1]);
		struct decimal number = DECIMAL_MISSING;

		if (key.rest.size > 0 &&
		    !part_includes(
			unspill->part, 1 + wire_varint(&(struct wire){ .rest = key.rest }))) {
			merger_advance(unspill->merger);
			continue;
		}
		/* An answer needs its whole group; partial rows may stop between its values. */
		const bool may_stop = is_new ||
		    (rows != nullptr && key.rest.size > 0 &&
			!slab_is_struck(slab, grouping, slab->count - 1));
		if ((is_new && slab->count == SLAB_GROUPS) ||
		    (may_stop && (bytes > SLAB_BYTES || *nrows >= PARTIAL_ROWS)))
			return true;
		if (is_new) {
			slab->keys[slab->count++] = arena_copy(arena, group);
			bytes += group.size;
		}
		if (key.rest.size == 0) {
			take_states(grouping, slab, record->payload);
			merger_advance(unspill->merger);
			continue;
		}
		struct tally_row row = take_value(unspill, key.rest);
		const uint32_t last = slab->count - 1;
		if (rows == nullptr) {
			if (grouping->collectors[row.collector]->tally != TALLY_COUNTS ||
			    decimal_parse(row.value, &number))
				slab_fold(slab, grouping, row.collector, last, number, row.weight);
		} else if (!slab_is_struck(slab, grouping, last)) {
			row.key = slab->keys[last];
			row.value = arena_copy(arena, row.value);
			bytes += sizeof(row) + row.value.size;
			APPEND(*rows, *nrows) = row;
		}
	}
	return false;
}
