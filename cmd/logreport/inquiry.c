#include "inquiry.h"

struct pending {
	struct expr *where, *ranked;
	struct terms keys;
	struct aggregates aggregates;
	struct order_key order;
	struct question question;
	struct grouping *groups; /* null once it is answered */
};

struct inquiries {
	struct sink sink;
	atomic_bool has_had_rows;
	size_t count;
	struct pending list[];
};

static bool
feed(const struct pending *pending, const struct block *block, struct block *view,
    struct error *error)
{
	struct sink *sink = grouping_rows_sink(pending->groups);

	block_borrow(view, block);
	return (pending->where == nullptr || expr_filter(pending->where, view, error)) &&
	    sink->prepare(sink, view, error) != FLOW_FAILED;
}

struct feeding {
	const struct inquiries *inquiries;
	const struct block *block;
	atomic_size_t next;
	atomic_bool has_failed;
	struct error *error;
};

/* Each inquiry has a view of the columns, which it may filter, and whose arena the next reuses. */
static void
feed_some(void *context, size_t thread)
{
	struct feeding *job = context;
	struct block *view = block_new();
	struct error error;

	for (size_t i; (i = job->next++) < job->inquiries->count;)
		if (!feed(&job->inquiries->list[i], job->block, view, &error) &&
		    !atomic_exchange(&job->has_failed, true))
			*job->error = error;
	block_free(view);
}

/* Threads share the first block, since a small log has no other to keep them busy. */
static enum flow
feed_all(void *sink, struct block *block, struct error *error)
{
	struct inquiries *self = sink;
	struct feeding job = { .inquiries = self, .block = block, .error = error };

	if (block->rows > 0 && !atomic_exchange(&self->has_had_rows, true))
		threads_for_each(MIN(threads_count(), self->count), feed_some, &job);
	else
		feed_some(&job, 0);
	return flow_if(!job.has_failed);
}

static bool
parse(struct pending *pending, const struct inquiry *inquiry, const struct scope *scope,
    struct error *error)
{
	if (inquiry->largest_first != nullptr)
		pending->ranked = expr_column(inquiry->largest_first);
	if (inquiry->where != nullptr &&
	    (pending->where = expr_parse_condition(excerpt_of(inquiry->where), scope, error)) ==
		nullptr)
		return false;
	return (inquiry->keys == nullptr ||
		   terms_parse(&pending->keys, inquiry->keys, scope, error)) &&
	    aggregates_parse(&pending->aggregates, inquiry->aggregates, scope, error);
}

struct inquiries *
inquiries_new(const struct inquiry *list, size_t count, const struct scope *scope, size_t memory)
{
	struct inquiries *self = memory_zeroed(1, sizeof(*self) + count * sizeof(*self->list));
	struct error error;

	self->sink.prepare = feed_all;
	self->count = count;
	for (size_t i = 0; i < count; i++) {
		struct pending *pending = &self->list[i];

		if (!parse(pending, &list[i], scope, &error))
			fatal_error(&error);
		pending->order = (struct order_key){ pending->ranked, .descending = true };
		pending->question = (struct question){
			/* One share is for the ordering of an answer. */
			.groups = { .keys = &pending->keys,
			    .aggregates = &pending->aggregates,
			    .per = NO_KEY,
			    .memory = memory / (count + 1) },
			.norder = pending->ranked != nullptr,
			.order = &pending->order,
			.limit = list[i].limit,
			.filled = NO_KEY,
		};
		pending->groups = grouping_new(pending->question.groups, nullptr);
	}
	return self;
}

struct sink *
inquiries_sink(struct inquiries *self)
{
	return &self->sink;
}

struct source *
inquiries_answer(struct inquiries *self, size_t index, struct error *error)
{
	struct pending *pending = &self->list[index];
	struct grouping *groups = pending->groups;

	pending->groups = nullptr;
	return question_conclude(&pending->question, groups, error);
}

void
inquiries_free(struct inquiries *self)
{
	for (struct pending *pending = self->list; pending < self->list + self->count; pending++) {
		grouping_free(pending->groups);
		expr_free(pending->where);
		expr_free(pending->ranked);
		terms_free(&pending->keys);
		aggregates_free(&pending->aggregates);
	}
	free(self);
}
