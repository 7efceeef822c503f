/* Inputs one after another. */
#include <sys/stat.h>

#include "base/listing.h"
#include "base/stats.h"
#include "input/input.h"

struct operand {
	char *path;
	struct source *source; /* while it is open */
	bool is_settled; /* a survey found all its columns */
	bool is_text;
	bool must_wait; /* a named pipe, whose writer may be busy with an earlier operand */
};

struct sequence {
	struct source source;
	const struct request *request;
	size_t count, current;
	struct operand *operands;
	int depth_surveyed;
};

static bool
open_operand(const struct sequence *self, struct operand *operand, struct error *error)
{
	if (operand->source != nullptr)
		return true;
	/* Of a directory, only the files that hold its rows matter. */
	const uint64_t stamp = path_is_file(operand->path) ? path_stamp(operand->path) : 0;
	if ((operand->source = input_open(operand->path, self->request, error)) == nullptr)
		return false;
	operand->source->stamp += stamp;
	return true;
}

static void
close_operand(struct operand *operand)
{
	source_free(operand->source);
	operand->source = nullptr;
}

static bool
survey_operand(
    struct sequence *self, struct operand *operand, enum survey depth, struct error *error)
{
	struct source *all = &self->source;

	if (!open_operand(self, operand, error) || !source_survey(operand->source, depth, error) ||
	    !schema_check_follows(&all->schema, &operand->source->schema, operand->path, error))
		return false;
	const struct source *one = operand->source;
	schema_add_schema(&all->schema, &one->schema);
	all->is_text &= one->is_text;
	all->is_live |= one->is_live;
	all->advice = all->advice != nullptr ? all->advice : one->advice;
	operand->is_text = one->is_text;
	operand->is_settled = !source_may_gain(one, "");
	/* There may be more operands than files can be open; a pipe cannot be opened twice. */
	if (operand != self->operands && strcmp(operand->path, "-") != 0 &&
	    (path_is_file(operand->path) || path_is_directory(operand->path)))
		close_operand(operand);
	return true;
}

static bool
survey(struct source *source, enum survey depth, struct error *error)
{
	struct sequence *self = (struct sequence *)source;

	for (size_t i = 0; i < self->count && (int)depth > self->depth_surveyed; i++) {
		struct operand *operand = &self->operands[i];

		if (depth == SURVEY_FAR && self->depth_surveyed >= 0 &&
		    source_has_all(source, self->request))
			break;
		if (!operand->is_settled && !operand->must_wait &&
		    !survey_operand(self, operand, depth, error))
			return false;
	}
	self->depth_surveyed = MAX(self->depth_surveyed, (int)depth);
	return true;
}

static bool
may_gain(const struct source *source, const char *name)
{
	const struct sequence *self = (const struct sequence *)source;

	for (size_t i = 0; i < self->count; i++)
		if (!self->operands[i].is_settled ||
		    (self->operands[i].is_text && text_may_gain(self->request, name)))
			return true;
	return false;
}

static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct sequence *self = (struct sequence *)source;

	for (; self->current < self->count; self->current++) {
		struct operand *operand = &self->operands[self->current];
		const bool is_unseen = operand->must_wait && operand->source == nullptr;

		if (!open_operand(self, operand, error) ||
		    (is_unseen &&
			(!source_survey(operand->source, SURVEY_FIRST, error) ||
			    !schema_check_follows(
				&source->schema, &operand->source->schema, operand->path, error))))
			return FLOW_FAILED;
		const enum flow flow = operand->source->next(operand->source, block, error);
		if (flow != FLOW_END)
			return flow;
		stats.stamps += operand->source->stamp;
		close_operand(operand);
	}
	return FLOW_END;
}

static void
free_source(struct source *source)
{
	struct sequence *self = (struct sequence *)source;

	for (size_t i = 0; i < self->count; i++) {
		close_operand(&self->operands[i]);
		free(self->operands[i].path);
	}
	free(self->operands);
	free(self);
}

struct source *
input_sequence(char *const *paths, size_t count, const struct request *request)
{
	struct sequence *self = NEW(struct sequence);

	self->source = (struct source){ .next = next,
		.survey = survey,
		.may_gain = may_gain,
		.free = free_source,
		.is_text = true };
	self->request = request;
	self->count = count;
	self->operands = memory_zeroed(count, sizeof(*self->operands));
	self->depth_surveyed = -1;
	for (size_t i = 0; i < count; i++) {
		struct stat status;

		self->operands[i].path = memory_string(bytes_of(paths[i]));
		self->operands[i].must_wait =
		    i > 0 && lstat(paths[i], &status) == 0 && S_ISFIFO(status.st_mode);
	}
	return &self->source;
}
