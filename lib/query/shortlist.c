#include "query/shortlist.h"

#include "query/drain.h"
#include "query/flags.h"

struct shortlist {
	struct sink sink;
	const struct terms *keys;
	struct arena copies;
	struct dict values[]; /* by key */
};

static enum flow
note_keys(void *sink, struct block *block, struct error *error)
{
	struct shortlist *self = sink;

	for (size_t key = 0; key < self->keys->count; key++) {
		const struct column *column =
		    block_column(block, self->keys->list[key].name, error);

		if (column == nullptr)
			return FLOW_FAILED;
		const struct bytes *texts = values_texts(&block->arena, &column->values);
		for (uint32_t code = 0; code < column->values.count; code++)
			dict_intern(&self->values[key], texts[code]);
	}
	return FLOW_ON;
}

static enum flow
keep_listed(void *context, struct block *block, struct error *error)
{
	const struct shortlist *self = context;
	struct arena *arena = &block->arena;

	for (size_t key = 0; key < self->keys->count && block->rows > 0; key++) {
		const struct column *column =
		    expr_evaluate(self->keys->list[key].expr, block, error);

		if (column == nullptr)
			return FLOW_FAILED;
		const struct bytes *texts = values_texts(arena, &column->values);
		struct flags listed = flags_new(arena, column->values.count, column->values.codes);
		for (uint32_t code = 0; code < listed.count; code++)
			listed.set[code] =
			    dict_find(&self->values[key], texts[code]) != DICT_ABSENT;
		flags_select(block, listed);
	}
	return FLOW_ON;
}

static void
free_shortlist(void *context)
{
	struct shortlist *self = context;

	for (size_t key = 0; key < self->keys->count; key++)
		dict_free(&self->values[key]);
	arena_free(&self->copies);
	free(self);
}

bool
shortlist_step(
    struct source *answer, const struct terms *keys, struct step *step, struct error *error)
{
	struct shortlist *self =
	    memory_zeroed(1, sizeof(*self) + keys->count * sizeof(struct dict));

	self->sink.write = note_keys;
	self->keys = keys;
	for (size_t key = 0; key < keys->count; key++)
		self->values[key].copies = &self->copies;
	*step = (struct step){ .run = keep_listed, .context = self, .free = free_shortlist };
	if (drain(answer, &self->sink, error))
		return true;
	free_shortlist(self);
	return false;
}
