#include "input/source.h"

bool
request_wants(const struct request *request, const char *name)
{
	if (request->all_columns || dict_find(&request->names, bytes_of(name)) != DICT_ABSENT)
		return true;
	/* A position counts all the columns. */
	for (uint32_t id = 0; id < request->names.count; id++)
		if (column_position(request->names.values[id].data) > 0)
			return true;
	return false;
}

void
source_add_step(struct source *source, struct step step)
{
	APPEND(source->steps, source->nsteps) = step;
}

bool
source_survey(struct source *source, enum survey depth, struct error *error)
{
	return source->survey == nullptr || source->survey(source, depth, error);
}

bool
source_may_gain(const struct source *source, const char *name)
{
	return source->may_gain != nullptr && source->may_gain(source, name);
}

bool
source_has_all(const struct source *source, const struct request *request)
{
	for (uint32_t id = 0; id < request->names.count; id++)
		if (schema_find(&source->schema, request->names.values[id].data) == nullptr)
			return false;
	return true;
}

static void
give_back(void *source)
{
	source_free(source);
}

void
source_lend(struct source *source, struct block *block)
{
	source->holders++;
	block_hold(block, give_back, source);
}

void
source_free(struct source *source)
{
	if (source == nullptr || source->holders-- > 0)
		return;
	for (size_t i = 0; i < source->nsteps; i++)
		if (source->steps[i].free != nullptr)
			source->steps[i].free(source->steps[i].context);
	free(source->steps);
	schema_free(&source->schema);
	source->free(source);
}
