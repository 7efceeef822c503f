/* Groups for the time buckets in which nothing happened. */
#include "base/wire.h"
#include "block/numbers.h"
#include "query/drain.h"
#include "query/question.h"

enum { MOST_FILLED_ROWS = 100000000 };

/* A sink that finds the range and the other keys' values; then a source of every combination. */
struct filler {
	struct source source;
	struct sink sink;
	const struct question *question;
	struct arena copies;
	struct dict series; /* the other keys, each as a string */
	struct decimal first, last; /* bucket starts; missing until one is seen */
	struct decimal bucket; /* the next to give, with this series */
	uint32_t next_series;
};

static void
reach(struct filler *self, struct decimal instant)
{
	if (self->first.scale < 0 || decimal_compare(instant, self->first) < 0)
		self->first = instant;
	if (self->last.scale < 0 || decimal_compare(instant, self->last) > 0)
		self->last = instant;
}

static enum flow
note_groups(void *sink, struct block *block, struct error *error)
{
	struct filler *self = CONTAINER_OF(sink, struct filler, sink);
	const size_t nkeys = self->question->groups.keys->count;
	char scratch[VALUE_MOST_BYTES];
	struct decimal instant;

	if (!block_load_all(block, error))
		return FLOW_FAILED;
	for (uint32_t row = 0; row < block->rows; row++) {
		block->output.size = 0;
		for (size_t key = 0; key < nkeys; key++) {
			const struct values *values = &block->columns[key]->values;

			if (key != self->question->filled)
				wire_add_string(&block->output,
				    value_text(values, values_code(values, row), scratch));
			else if (value_instant(values, values_code(values, row), nullptr, &instant))
				reach(self, instant);
		}
		dict_intern(&self->series, buffer_bytes(&block->output));
	}
	return FLOW_ON;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	enum { ROWS = BLOCK_ROWS / 4 };
	struct filler *self = (struct filler *)source;
	const struct terms *keys = self->question->groups.keys;
	const size_t filled = self->question->filled;
	struct bytes *cells = ARENA_ARRAY(&block->arena, struct bytes, keys->count * ROWS);

	for (; block->rows < ROWS && decimal_compare(self->bucket, self->last) <= 0;
	    block->rows++) {
		struct wire series = { .rest = self->series.values[self->next_series] };
		char *to = arena_reserve(&block->arena, INSTANT_MOST_BYTES);
		const struct bytes time = arena_keep(
		    &block->arena, instant_format(to, self->bucket, self->bucket.scale, nullptr));

		for (size_t key = 0; key < keys->count; key++)
			cells[key * ROWS + block->rows] =
			    key == filled ? time : wire_string(&series);
		if (++self->next_series == self->series.count) {
			self->next_series = 0;
			self->bucket = expr_next_bucket(keys->list[filled].expr, self->bucket);
		}
	}
	for (size_t key = 0; key < keys->count; key++)
		block_add_column(block, keys->list[key].name, TYPE_FOREIGN)->values =
		    (struct values){ .count = block->rows, .texts = cells + key * ROWS };
	return block->rows > 0 ? FLOW_ON : FLOW_END;
}

static bool
is_within_reason(const struct filler *self, const struct expr *bucket, struct error *error)
{
	const struct decimal second = expr_next_bucket(bucket, self->first);
	const double unit = (double)powers_of_ten[second.scale];
	const double rows = (double)(instant_seconds(self->last) - instant_seconds(self->first)) *
	    unit / (double)(second.units - self->first.units) * self->series.count;

	return rows <= MOST_FILLED_ROWS ||
	    fail(error,
		"--fill would add about %.0f rows, and its limit is %d; narrow the times or widen "
		"the buckets",
		rows, MOST_FILLED_ROWS);
}

bool
question_fill(const struct question *question, struct grouping *grouping, struct error *error)
{
	const struct expr *bucket = question->groups.keys->list[question->filled].expr;
	struct filler self = { .source.next = next,
		.sink.write = note_groups,
		.question = question,
		.series.copies = &self.copies,
		.first = DECIMAL_MISSING,
		.last = DECIMAL_MISSING };
	struct source *groups = grouping_partials(grouping);
	bool good = drain(groups, &self.sink, error);
	struct decimal until = question->until;

	source_free(groups);
	if (question->groups.keys->count == 1)
		dict_intern(&self.series, BYTES(""));
	if (question->since.scale >= 0)
		reach(&self, expr_bucket_start(bucket, question->since));
	/* The last instant that is before it. */
	if (until.scale >= 0 && decimal_rescale(&until, INSTANT_MOST_DIGITS) &&
	    instant_in_range((struct decimal){ --until.units, until.scale }))
		reach(&self, expr_bucket_start(bucket, until));
	self.bucket = self.first;
	const bool is_empty = question->since.scale >= 0 && until.scale >= 0 &&
	    decimal_compare(until, question->since) < 0;
	if (good && self.first.scale >= 0 && self.series.count > 0 && !is_empty)
		good = is_within_reason(&self, bucket, error) &&
		    drain(&self.source, grouping_partials_sink(grouping), error);
	dict_free(&self.series);
	arena_free(&self.copies);
	return good;
}
