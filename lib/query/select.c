#include "query/select.h"

#include "base/stats.h"

static bool
wants_only_rare_rows(const struct expr *condition, const struct block *block, struct column *column)
{
	const struct summary whole = column->summary;

	column->summary = *column->usual;
	const bool wants_others = expr_may_match(condition, block);
	column->summary = whole;
	return !wants_others;
}

static enum flow
skip(void *context, struct block *block, struct error *error)
{
	if (block->rows > 0 && context != nullptr && !expr_may_match(context, block)) {
		stats.blocks_skipped++;
		block_select(block, block_row_range(block, 0, 0), 0);
	}
	stats.blocks_read += block->rows > 0;
	stats.rows += block->rows;
	for (size_t i = 0; context != nullptr && block->rows > 0 && i < block->ncolumns; i++) {
		struct column *column = block->columns[i];

		if (column->keep_rare_rows != nullptr &&
		    wants_only_rare_rows(context, block, column))
			return flow_if(column->keep_rare_rows(block, column, error));
	}
	return FLOW_ON;
}

struct step
step_skip(const struct expr *condition)
{
	return (struct step){ .run = skip, .context = (void *)condition };
}

static enum flow
filter(void *context, struct block *block, struct error *error)
{
	return flow_if(expr_filter(context, block, error));
}

struct step
step_filter(const struct expr *condition)
{
	return (struct step){ .run = condition != nullptr ? filter : nullptr,
		.context = (void *)condition };
}

static enum flow
condense(void *context, struct block *block, struct error *error)
{
	if (block->is_condensed)
		return FLOW_ON;
	const bool good = block_condense(block, context, error);
	stats.blocks_counted += block->is_condensed;
	return flow_if(good);
}

struct step
step_condense(const char *column)
{
	return (struct step){ .run = condense, .context = (void *)column };
}

static enum flow
project(void *context, struct block *block, struct error *error)
{
	const struct terms *terms = context;
	struct column *chosen = ARENA_ARRAY(&block->arena, struct column, terms->count);

	for (size_t i = 0; i < terms->count; i++) {
		const struct column *column = expr_evaluate(terms->list[i].expr, block, error);

		if (column == nullptr)
			return FLOW_FAILED;
		chosen[i] = *column;
		chosen[i].name = terms->list[i].name;
	}
	block->ncolumns = block->nasides = 0;
	for (size_t i = 0; i < terms->count; i++)
		block_append(block, &chosen[i]);
	return FLOW_ON;
}

struct step
step_project(const struct terms *terms)
{
	return (struct step){ .run = project, .context = (void *)terms };
}

static enum flow
limit(void *context, struct block *block, struct error *error)
{
	uint64_t *left = context;

	block->nasides = 0;
	if (block->rows < *left) {
		*left -= block->rows;
		return FLOW_ON;
	}
	block_select(block, block_row_range(block, 0, (uint32_t)*left), (uint32_t)*left);
	return FLOW_END;
}

struct step
step_limit(uint64_t rows)
{
	uint64_t *left = NEW(uint64_t);

	*left = rows;
	return (struct step){ .run = limit, .context = left, .in_order = true, .free = free };
}
