#include "query/sieve.h"

#include "base/hash.h"
#include "query/drain.h"
#include "query/flags.h"

enum { BUCKETS = 1 << 19, LONGEST_ANSWER = 1000, HIGHEST_COUNT = 4096 };
/* Distinct values, added up over blocks, from which frequent ones are noted and others dropped. */
enum { NOTE_FROM = 40000, DROP_FROM = 120000 };
/* A value is rare with less than this share of the rows of the last that its block would print. */
enum { RARITY = 2, LEAST_FREQUENT = 12 };

/* A bucket is the rows that were dropped, below a bit which says that no more are to be. */
static constexpr uint64_t ADMITTED = (uint64_t)1 << 63;

struct sieve {
	struct sink sink;
	const struct question *question;
	const struct term *key;
	const char *count_name;
	struct lock lock; /* guards the next two */
	uint64_t seen;
	_Atomic uint64_t *buckets;

	bool is_settled;
	size_t nbest;
	uint64_t best[LONGEST_ANSWER + 1]; /* the greatest counts, in descending order */
	bool is_enough;
};

struct sieve *
sieve_new(const struct question *question)
{
	const struct group_plan *plan = &question->groups;
	const char *count_name = nullptr;

	if (plan->keys->count != 1 || plan->with_other || plan->per != NO_KEY ||
	    question->filled != NO_KEY || question->having != nullptr || question->limit == 0 ||
	    question->limit > LONGEST_ANSWER || question->norder == 0 ||
	    !question->order->descending || !expr_is_column(question->order->expr) ||
	    expr_is_time_bucket(plan->keys->list->expr))
		return nullptr;
	for (size_t i = 0; i < plan->aggregates->count; i++) {
		const struct aggregate *aggregate = &plan->aggregates->list[i];

		if (aggregate->kind->needs_totals)
			return nullptr;
		if (strcmp(aggregate->text, "count") == 0 &&
		    strcmp(aggregate->name, expr_name(question->order->expr)) == 0)
			count_name = aggregate->name;
	}
	if (count_name == nullptr)
		return nullptr;
	struct sieve *self = NEW(struct sieve);
	*self = (struct sieve){ .question = question, plan->keys->list, count_name, LOCK_FREE };
	return self;
}

void
sieve_free(struct sieve *self)
{
	free((void *)self->buckets);
	free(self);
}

static _Atomic uint64_t *
bucket_of(const struct sieve *self, struct bytes value)
{
	return &self->buckets[hash_bytes(value) % BUCKETS];
}

static uint64_t
nth_greatest(const uint64_t *counts, size_t size, uint64_t n)
{
	uint32_t how_many[HIGHEST_COUNT + 1] = { 0 };
	uint64_t count = HIGHEST_COUNT;

	for (size_t i = 0; i < size; i++)
		how_many[MIN(counts[i], HIGHEST_COUNT)]++;
	for (; count > 0 && how_many[count] < n; count--)
		n -= how_many[count];
	return count;
}

/* Gives what had been seen before. A small input never pays for the buckets. */
static uint64_t
see(struct sieve *self, uint32_t count)
{
	lock_take(&self->lock);
	const uint64_t seen = self->seen;
	self->seen += count;
	if (seen >= NOTE_FROM && self->buckets == nullptr)
		self->buckets = memory_zeroed(BUCKETS, sizeof(*self->buckets));
	lock_release(&self->lock);
	return seen;
}

static void
sift_values(struct sieve *self, struct block *block, const struct values *values)
{
	const uint64_t seen = see(self, values->count);

	if (seen < NOTE_FROM)
		return;
	const struct batch batch = batch_refine(batch_of(block), values);
	uint64_t *counts = ARENA_ZEROS(&block->arena, uint64_t, values->count);
	batch_count_rows(&batch, counts);
	const uint64_t frequent =
	    nth_greatest(counts, values->count, self->question->limit) / RARITY;
	if (frequent < LEAST_FREQUENT && !self->is_settled)
		return;

	const struct bytes *texts = values_texts(&block->arena, values);
	_Atomic uint64_t **buckets = ARENA_ARRAY(&block->arena, _Atomic uint64_t *, values->count);
	const struct flags kept = flags_new(&block->arena, values->count, values->codes);
	for (uint32_t code = 0; code < kept.count; code++)
		__builtin_prefetch((const void *)(buckets[code] = bucket_of(self, texts[code])));
	for (uint32_t code = 0; code < kept.count; code++) {
		kept.set[code] = *buckets[code] >= ADMITTED;
		if (kept.set[code] || self->is_settled)
			continue;
		kept.set[code] = counts[code] >= frequent || seen < DROP_FROM;
		if (counts[code] >= frequent)
			*buckets[code] |= ADMITTED;
		else if (!kept.set[code])
			*buckets[code] += counts[code];
	}
	flags_select(block, kept);
}

static enum flow
sift(void *context, struct block *block, struct error *error)
{
	struct sieve *self = context;
	struct column *key = expr_evaluate(self->key->expr, block, error);

	if (key != nullptr && block->rows > 0) {
		values_make_distinct(&block->arena, &key->values, block->rows);
		sift_values(self, block, &key->values);
	}
	return flow_if(key != nullptr);
}

struct step
sieve_step(struct sieve *self)
{
	return (struct step){ .run = sift, .context = self };
}

/* What the last group of the answer has at the least. */
static uint64_t
cutoff(const struct sieve *self)
{
	return self->nbest == self->question->limit ? self->best[self->nbest - 1] : 0;
}

static enum flow
note_counts(void *sink, struct block *block, struct error *error)
{
	struct sieve *self = sink;
	const struct column *counts = block_column(block, self->count_name, error);

	for (uint32_t row = 0; counts != nullptr && row < block->rows; row++) {
		const uint64_t count = (uint64_t)counts->values.numbers[row];
		size_t at = self->nbest;

		for (; at > 0 && self->best[at - 1] < count; at--)
			self->best[at] = self->best[at - 1];
		self->best[at] = count;
		self->nbest += self->nbest < self->question->limit;
	}
	return flow_if(counts != nullptr);
}

static enum flow
admit_contenders(void *sink, struct block *block, struct error *error)
{
	struct sieve *self = sink;
	const struct column *counts = block_column(block, self->count_name, error);
	const struct column *keys =
	    counts != nullptr ? block_column(block, self->key->name, error) : nullptr;

	for (uint32_t row = 0; keys != nullptr && row < block->rows; row++) {
		_Atomic uint64_t *bucket = bucket_of(self, keys->values.texts[row]);
		const uint64_t dropped = *bucket & ~ADMITTED;

		if ((uint64_t)counts->values.numbers[row] + dropped >= cutoff(self)) {
			*bucket |= ADMITTED;
			self->is_enough &= dropped == 0;
		}
	}
	return flow_if(keys != nullptr);
}

static bool
read_groups(struct sieve *self, struct grouping *groups, struct error *error)
{
	struct source *answers = grouping_answers(groups);
	const bool good = drain(answers, &self->sink, error);

	source_free(answers);
	return good;
}

bool
sieve_judge(struct sieve *self, struct grouping *groups, bool *is_enough, struct error *error)
{
	uint64_t any_dropped = 0;

	for (size_t i = 0; self->buckets != nullptr && i < BUCKETS && any_dropped == 0; i++)
		any_dropped = self->buckets[i] & ~ADMITTED;
	*is_enough = self->is_enough = self->is_settled = true;
	if (any_dropped == 0)
		return true;
	self->sink.write = note_counts;
	if (!read_groups(self, groups, error))
		return false;
	for (size_t i = 0; i < BUCKETS; i++) {
		const uint64_t dropped = self->buckets[i] & ~ADMITTED;
		const bool may_hide_one = dropped > 0 && dropped >= cutoff(self);

		atomic_store_explicit(&self->buckets[i], dropped | (may_hide_one ? ADMITTED : 0),
		    memory_order_relaxed);
		self->is_enough &= !may_hide_one;
	}
	self->sink.write = admit_contenders;
	const bool good = read_groups(self, groups, error);
	*is_enough = self->is_enough;
	return good;
}
