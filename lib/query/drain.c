#include "query/drain.h"

/* One claim can give this many blocks. */
enum { SEQUENCE_STEP = 1 << 24 };

struct claims {
	struct source *source;
	uint64_t count;
};

static void *
new_block(void)
{
	return block_new();
}

static void
free_block(void *block)
{
	block_free(block);
}

static enum flow
claim(void *context, void *item, struct error *error)
{
	struct claims *claims = context;
	struct source *source = claims->source;
	struct block *block = item;

	block_clear(block);
	block->sequence = claims->count++ * SEQUENCE_STEP;
	if (claims->count > 1 || source->schema.count == 0)
		return source->next(source, block, error);
	schema_to_block(&source->schema, block);
	block->live = source->is_live;
	return FLOW_ON;
}

static enum flow
fill(void *context, void *item, struct error *error)
{
	struct block *block = item;

	if (block->sequence++ % SEQUENCE_STEP > 0)
		block_empty(block);
	return block->fill != nullptr ? block->fill(block, error) : FLOW_ON;
}

static enum flow
run_step(void *context, void *item, struct error *error)
{
	const struct step *step = context;

	return step->run(step->context, item, error);
}

bool
drain(struct source *source, struct sink *sink, struct error *error)
{
	struct step of_sink[] = { { .run = sink->admit, .context = sink, .in_order = true },
		{ .run = sink->prepare, .context = sink },
		{ .run = sink->write, .context = sink, .in_order = true } };
	const size_t nsteps = source->nsteps + COUNT_OF(of_sink);
	struct stage *stages = memory_zeroed(1 + nsteps, sizeof(*stages));
	struct claims claims = { .source = source };
	struct pipeline pipeline = { new_block, free_block, { claim, &claims, true }, stages, 0 };

	stages[pipeline.nstages++] = (struct stage){ .run = fill };
	for (size_t i = 0; i < nsteps; i++) {
		struct step *step =
		    i < source->nsteps ? &source->steps[i] : &of_sink[i - source->nsteps];

		if (step->run != nullptr)
			stages[pipeline.nstages++] =
			    (struct stage){ run_step, step, step->in_order };
	}
	bool good = pipeline_run(&pipeline, error);
	free(stages);
	for (size_t i = 0; good && i < source->nsteps; i++)
		good = source->steps[i].finish == nullptr ||
		    source->steps[i].finish(source->steps[i].context, error);
	return good && (sink->commit == nullptr || sink->commit(sink, error));
}
