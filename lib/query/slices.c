#include "query/slices.h"

#include "query/flags.h"

/* A block on the edge of two slices is taken apart, and each open slice takes memory. */
enum { FEWEST_BLOCKS = 4, MOST_OPEN = 3 };
/* Finishing one takes as long as some thousands of rows, so only a few may be small. */
enum { MOST_SMALL = 32, SMALL_ROWS = 16384 };

/* The starts of buckets, in the units that the key gives them. */
struct span {
	int64_t first, last;
};

struct slice {
	int64_t start;
	size_t blocks_left;
	struct grouping *groups; /* null before its first row, and once it is finished */
};

struct slices {
	struct sink sink;
	struct group_plan plan;
	const struct expr *key;
	size_t nspans, count;
	uint64_t rows; /* of the blocks foreseen */
	struct span *spans; /* by block */
	enum column_type *types; /* of the keys and then of the collectors, in the first block */
	struct slice *list;
	struct lock lock; /* guards the list's counts and groupings */
	slice_finisher *finish;
	void *context;
};

struct slices *
slices_new(struct group_plan plan, size_t key)
{
	struct slices *self = NEW(struct slices);

	*self =
	    (struct slices){ .plan = plan, .key = plan.keys->list[key].expr, .lock = LOCK_FREE };
	/* One more is opened while the last blocks of another are still on their way. */
	self->plan.memory /= MOST_OPEN + 1;
	return self;
}

void
slices_free(struct slices *self)
{
	if (self == nullptr)
		return;
	for (size_t i = 0; i < self->count; i++)
		grouping_free(self->list[i].groups);
	free(self->list);
	free(self->spans);
	free(self->types);
	free(self);
}

static bool
find_span(const struct slices *self, const struct block *block, struct span *span)
{
	const struct summary summary = expr_summarize(self->key, block);

	*span = (struct span){ (int64_t)summary.least.units, (int64_t)summary.greatest.units };
	return summary.form == FORM_TIME && summary.is_tight && !summary.has_missing;
}

/* Whether a collector's answers are numbers or times; TYPE_FOREIGN if only the rows can tell. */
static enum column_type
collected_type(const struct collector *collector, const struct block *block)
{
	if (collector->expr == nullptr || !collector->measure.takes_times ||
	    (collector->kind == nullptr && collector->tally != TALLY_COUNTS))
		return TYPE_NUMBER;
	const enum column_type type = expr_type(collector->expr, block);
	if (type == TYPE_NUMBER || type == TYPE_TIME)
		return type;
	return expr_summarize(collector->expr, block).form == FORM_NUMBER ? TYPE_NUMBER
									  : TYPE_FOREIGN;
}

/* A slice is typed by its own rows, and must come out as it would have among all the others. */
static bool
has_same_types(struct slices *self, const struct block *block)
{
	const struct terms *keys = self->plan.keys;
	const struct aggregates *aggregates = self->plan.aggregates;
	const size_t count = keys->count + aggregates->ncollectors;

	if (self->types == nullptr)
		self->types = memory_zeroed(count, sizeof(*self->types));
	for (size_t i = 0; i < count; i++) {
		const enum column_type type = i < keys->count
		    ? expr_type(keys->list[i].expr, block)
		    : collected_type(&aggregates->collectors[i - keys->count], block);

		if ((self->nspans > 0 && type != self->types[i]) ||
		    (i >= keys->count && type == TYPE_FOREIGN))
			return false;
		self->types[i] = type;
	}
	return true;
}

bool
slices_foresee(struct slices *self, const struct block *block)
{
	struct span span;

	if (!find_span(self, block, &span))
		return block->rows == 0;
	if (!has_same_types(self, block))
		return false;
	APPEND(self->spans, self->nspans) = span;
	self->rows += block->rows;
	return true;
}

static size_t
slice_of(const struct slices *self, int64_t bucket)
{
	size_t low = 0, high = self->count;

	while (high - low > 1) {
		const size_t middle = (low + high) / 2;

		*(self->list[middle].start <= bucket ? &low : &high) = middle;
	}
	return low;
}

/* Whether, with the blocks taken in order, few slices are ever begun and not ended. */
static bool
has_few_open(const struct slices *self)
{
	size_t *seen = memory_zeroed(self->count, sizeof(*seen)), open = 0;

	for (const struct span *span = self->spans;
	    span < self->spans + self->nspans && open <= MOST_OPEN; span++) {
		const size_t first = slice_of(self, span->first), last = slice_of(self, span->last);

		for (size_t i = first; i <= last; i++)
			open += seen[i]++ == 0;
		for (size_t i = first; i <= last && open <= MOST_OPEN; i++)
			open -= seen[i] == self->list[i].blocks_left;
	}
	free(seen);
	return open <= MOST_OPEN;
}

bool
slices_cut(struct slices *self)
{
	const size_t most = MAX(MOST_SMALL, self->rows / SMALL_ROWS);
	const size_t length = MAX(MAX(FEWEST_BLOCKS, 2 * threads_count()), self->nspans / most);

	APPEND(self->list, self->count) = (struct slice){ .start = INT64_MIN };
	for (size_t i = length; i < self->nspans; i++) {
		if (self->spans[i].first >
		    MAX(self->list[self->count - 1].start, self->spans[0].first)) {
			APPEND(self->list, self->count) =
			    (struct slice){ .start = self->spans[i].first };
			i += length - 1;
		}
	}
	for (const struct span *span = self->spans; span < self->spans + self->nspans; span++) {
		const size_t first = slice_of(self, span->first), last = slice_of(self, span->last);

		if (last - first >= MOST_OPEN)
			return false;
		for (size_t i = first; i <= last; i++)
			self->list[i].blocks_left++;
	}
	const bool pays = self->count > MOST_OPEN && has_few_open(self);
	/* The last waits for the commit, when all threads are free to finish it. */
	self->list[self->count - 1].blocks_left = SIZE_MAX;
	return pays;
}

static struct grouping *
groups_of(struct slices *self, struct slice *slice)
{
	lock_take(&self->lock);
	if (slice->groups == nullptr && slice->blocks_left > 0)
		slice->groups = grouping_new(self->plan, nullptr);
	struct grouping *groups = slice->groups;
	lock_release(&self->lock);
	return groups;
}

static bool
add_rows(struct slices *self, struct slice *slice, struct block *block, struct error *error)
{
	struct grouping *groups = groups_of(self, slice);

	if (groups == nullptr)
		return fail(error, INPUT_CHANGED);
	struct sink *sink = grouping_rows_sink(groups);
	return sink->prepare(sink, block, error) == FLOW_ON;
}

struct loading {
	struct block *block;
	struct error *error;
	bool good;
};

static void
load_named(void *context, const char *name, struct excerpt place)
{
	struct loading *job = context;

	job->good = job->good && block_column(job->block, name, job->error) != nullptr;
}

/* So that the parts of a block do not each decode them. */
static bool
load_columns(const struct group_plan *plan, struct block *block, struct error *error)
{
	struct loading job = { block, error, true };

	for (size_t i = 0; i < plan->keys->count; i++)
		expr_visit_columns(plan->keys->list[i].expr, load_named, &job);
	for (size_t i = 0; i < plan->aggregates->ncollectors; i++)
		if (plan->aggregates->collectors[i].expr != nullptr)
			expr_visit_columns(plan->aggregates->collectors[i].expr, load_named, &job);
	return job.good;
}

static bool
add_part(struct slices *self, size_t slice, struct block *block, const struct values *buckets,
    struct error *error)
{
	const int64_t start = self->list[slice].start;
	const int64_t until = slice + 1 < self->count ? self->list[slice + 1].start : INT64_MAX;
	struct block *part = block_copy(block);
	struct flags inside = flags_new(&part->arena, buckets->count, buckets->codes);

	for (uint32_t code = 0; code < buckets->count; code++)
		inside.set[code] =
		    buckets->numbers[code] >= start && buckets->numbers[code] < until;
	flags_select(part, inside);
	const bool good = part->rows == 0 || add_rows(self, &self->list[slice], part, error);
	block_free(part);
	return good;
}

static bool
add_parts(struct slices *self, size_t first, size_t last, struct block *block, struct error *error)
{
	const struct column *key = load_columns(&self->plan, block, error)
	    ? expr_evaluate(self->key, block, error)
	    : nullptr;
	bool good = key != nullptr;

	for (size_t i = first; good && i <= last; i++)
		good = add_part(self, i, block, &key->values, error);
	return good;
}

static bool
count_block(struct slices *self, struct slice *slice, struct error *error)
{
	struct grouping *complete = nullptr;

	lock_take(&self->lock);
	if (slice->blocks_left > 0 && --slice->blocks_left == 0) {
		complete = slice->groups;
		slice->groups = nullptr;
	}
	lock_release(&self->lock);
	/* The other threads are busy with the blocks that follow. */
	threads_stay_alone(true);
	const bool good = complete == nullptr || self->finish(self->context, complete, error);
	threads_stay_alone(false);
	return good;
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	struct slices *self = sink;
	struct span span;

	if (!find_span(self, block, &span))
		return flow_if(block->rows == 0
			? add_rows(self, &self->list[self->count - 1], block, error)
			: fail(error, INPUT_CHANGED));
	const size_t first = slice_of(self, span.first), last = slice_of(self, span.last);
	bool good = block->rows == 0 ||
	    (first == last ? add_rows(self, &self->list[first], block, error)
			   : add_parts(self, first, last, block, error));

	for (size_t i = first; good && i <= last; i++)
		good = count_block(self, &self->list[i], error);
	return flow_if(good);
}

static bool
commit(struct sink *sink, struct error *error)
{
	struct slices *self = (struct slices *)sink;
	bool good = true;

	/* An answer has its columns even if it has no rows. */
	groups_of(self, &self->list[self->count - 1]);
	for (struct slice *slice = self->list; good && slice < self->list + self->count; slice++) {
		good =
		    slice->groups == nullptr || self->finish(self->context, slice->groups, error);
		slice->groups = nullptr;
	}
	return good;
}

struct sink *
slices_sink(struct slices *self, slice_finisher *finish, void *context)
{
	self->sink = (struct sink){ .prepare = prepare, .commit = commit };
	self->finish = finish;
	self->context = context;
	return &self->sink;
}
