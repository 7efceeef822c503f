/* Writing a partial. Its rows are sorted, since the order of a grouping's differs in each run. */
#include "base/sort.h"
#include "query/drain.h"
#include "query/order.h"
#include "query/partial.h"
#include "query/sketch.h"

/* An expression cannot name a hidden column, and no column that users name is called this. */
#define SORTED_VALUE "\n"

struct writer {
	struct grouping *grouping;
	const struct group_plan *plan;
	struct sink *sink;
	const struct collector *tally; /* whose part is being written, or null for the groups */
	atomic_uint_least64_t rows;
};

struct fact_source {
	struct source source;
	const struct facts *facts;
	size_t done;
};

static enum flow
next_facts(struct source *source, struct block *block, struct error *error)
{
	struct fact_source *self = (struct fact_source *)source;

	block->rows = (uint32_t)MIN(self->facts->count - self->done, BLOCK_ROWS);
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, block->rows);
	for (uint32_t row = 0; row < block->rows; row++)
		texts[row] = fact_to_value(&block->arena, self->facts->list[self->done++]);
	struct column *column = block_add_column(block, PARTIAL_COLUMN, TYPE_TEXT);
	column->hidden = true;
	column->values = (struct values){ .count = block->rows, .texts = texts };
	return block->rows > 0 ? FLOW_ON : FLOW_END;
}

/* Frees the facts. */
static bool
write_facts(struct facts *facts, struct sink *sink, struct error *error)
{
	struct fact_source source = { .source.next = next_facts, .facts = facts };
	const bool good = drain(&source.source, sink, error);

	facts_free(facts);
	return good;
}

static bool
write_head(const struct writer *self, const struct facts *facts, struct error *error)
{
	const struct aggregates *aggregates = self->plan->aggregates;
	struct facts head = { 0 };

	facts_add(&head, FACT_VERSION, "", PARTIAL_VERSION);
	for (size_t i = 0; i < facts->count; i++)
		facts_add(&head, facts->list[i].kind, facts->list[i].name, facts->list[i].text);
	for (size_t i = 0; i < aggregates->ncollectors; i++) {
		const struct collector *collector = &aggregates->collectors[i];
		const struct measure *measure = &collector->measure;

		if (collector->kind == nullptr && collector->tally == TALLY_COUNTS &&
		    (measure->saw_numbers || measure->saw_times))
			facts_add(&head, FACT_HOLDS, measure->saw_times ? "times" : "numbers",
			    facts_at(facts, FACT_STATE, i)->text);
	}
	return write_facts(&head, self->sink, error);
}

static bool
write_tail(const struct writer *self, const struct receipts *receipts, struct error *error)
{
	const struct dict *dict = &receipts->dict;
	struct facts tail = { 0 };
	uint32_t *order = ARENA_ARRAY(&tail.arena, uint32_t, dict->count);
	char rows[DECIMAL_MOST_BYTES];

	sort_texts(dict->values, dict->count, order);
	for (uint32_t i = 0; i < dict->count; i++)
		facts_add(&tail, FACT_INPUT, "", arena_string(&tail.arena, dict->values[order[i]]));
	*decimal_format_unsigned(rows, self->rows) = '\0';
	facts_add(&tail, FACT_END, "", rows);
	return write_facts(&tail, self->sink, error);
}

/* Types let the stream hold numbers and times as such. */
static enum flow
ready_for_sorting(void *context, struct block *block, struct error *error)
{
	const struct writer *self = context;
	const struct aggregates *aggregates = self->plan->aggregates;
	struct column **states = block->columns + self->plan->keys->count;

	if (self->tally == nullptr) {
		for (size_t i = 0; i < aggregates->ncollectors; i++)
			if (aggregates->collectors[i].kind != nullptr)
				(*states++)->type = aggregates->collectors[i].measure.saw_times
				    ? TYPE_TIME
				    : TYPE_NUMBER;
		return FLOW_ON;
	}
	/* A group has many rows here, and its sort key need be made only once. */
	for (struct column **key = block->columns; key < states; key++) {
		if (!block_load(block, *key, error))
			return FLOW_FAILED;
		values_make_distinct(&block->arena, &(*key)->values, block->rows);
	}
	if (self->tally->tally == TALLY_SET)
		block->ncolumns--;
	else
		states[0]->type = states[1]->type = TYPE_NUMBER;
	const struct values values = states[0]->values;
	block_add_column(block, SORTED_VALUE, TYPE_TEXT)->values = values;
	return FLOW_ON;
}

static enum flow
drop_sorted_value(void *context, struct block *block, struct error *error)
{
	block->ncolumns -= ((const struct writer *)context)->tally != nullptr;
	return FLOW_ON;
}

static enum flow
ready_for_writing(void *context, struct block *block, struct error *error)
{
	struct writer *self = context;

	if (self->tally != nullptr && self->tally->tally == TALLY_SKETCH &&
	    !sketches_pack(block, error))
		return FLOW_FAILED;
	self->rows += block->rows;
	return FLOW_ON;
}

static bool
write_part(struct writer *self, size_t part, struct error *error)
{
	const struct terms *terms = self->plan->keys;
	const size_t nkeys = terms->count + (part != GROUPS_PART);
	struct order_key *keys = memory_zeroed(nkeys, sizeof(*keys));

	self->tally = part != GROUPS_PART ? &self->plan->aggregates->collectors[part - 1] : nullptr;
	for (size_t i = 0; i < nkeys; i++)
		keys[i].expr = expr_column(i < terms->count ? terms->list[i].name : SORTED_VALUE);
	struct ordering *ordering = ordering_new((struct order){ .nkeys = nkeys,
	    .keys = keys,
	    .limit = NO_LIMIT,
	    .reshape = { .run = drop_sorted_value, .context = self },
	    .memory = self->plan->memory });
	struct source *rows = grouping_part(self->grouping, part),
		      *sorted = ordering_source(ordering);

	source_add_step(rows, (struct step){ .run = ready_for_sorting, .context = self });
	source_add_step(sorted, (struct step){ .run = ready_for_writing, .context = self });
	const bool good =
	    drain(rows, ordering_sink(ordering), error) && drain(sorted, self->sink, error);
	source_free(rows);
	source_free(sorted);
	for (size_t i = 0; i < nkeys; i++)
		expr_free((struct expr *)keys[i].expr);
	free(keys);
	return good;
}

bool
partial_write(struct grouping *grouping, const struct group_plan *plan, const struct facts *facts,
    const struct receipts *receipts, struct sink *sink, struct error *error)
{
	struct writer self = { .grouping = grouping, .plan = plan, .sink = sink };
	const struct sink whole = *sink;

	/* Only the last of the sources ends the stream. */
	sink->commit = nullptr;
	bool good = write_head(&self, facts, error) && write_part(&self, GROUPS_PART, error);
	for (size_t i = 0; good && i < plan->aggregates->ncollectors; i++)
		if (plan->aggregates->collectors[i].kind == nullptr)
			good = write_part(&self, 1 + i, error);
	sink->commit = whole.commit;
	return good && write_tail(&self, receipts, error);
}
