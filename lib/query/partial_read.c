/* Reading partials: checking that they belong together, and handing on their states. */
#include <sys/stat.h>
#include <unistd.h>

#include "base/listing.h"
#include "input/input.h"
#include "query/partial.h"
#include "query/sketch.h"

struct partials {
	struct source source;
	struct listing paths;
	size_t current;
	const struct request *request;
	struct source *input; /* of the current path, while it is open */
	bool input_has_partial;

	struct facts first, latest;
	const char *first_file, *file;
	bool is_inside; /* between a partial's head and its end */
	uint64_t rows; /* since that head */

	struct receipts *receipts, inodes;
	const char **receipt_files, **inode_files; /* by id: where each was met */
	struct arena arena;

	struct aggregates *aggregates;
	const struct facts *wanted;
	size_t *places; /* by collector: among the states of the latest */
	struct sketch_sieve sieve;
};

static bool
refuse_as_changed(const struct partials *self, struct error *error)
{
	return fail(error,
	    "%s: the partial is not whole: its rows have been filtered, cut or moved", self->file);
}

static bool
refuse_as_other(const char *file, struct error *error)
{
	file = strcmp(file, "-") == 0 ? "standard input" : file;
	return fail_misuse(
	    error, "%s: not a partial; --merge reads what colgroup --partial wrote", file);
}

/* Null the first time that it is met, and later the file in which it was. */
static const char *
meet(const struct partials *self, struct receipts *receipts, const char ***files,
    struct bytes receipt)
{
	size_t count = receipts->dict.count;
	const uint32_t id = receipts_add(receipts, receipt);

	if (id < count)
		return (*files)[id];
	APPEND(*files, count) = self->file;
	return nullptr;
}

static bool
check_file_is_new(struct partials *self, struct error *error)
{
	const bool is_stdin = strcmp(self->paths.names[self->current], "-") == 0;
	struct stat status;

	if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(self->file, &status)) != 0 ||
	    !S_ISREG(status.st_mode))
		return true;
	const uint64_t inode[] = { status.st_dev, status.st_ino };
	const char *earlier = meet(self, &self->inodes, &self->inode_files,
	    (struct bytes){ (const char *)inode, sizeof(inode) });
	return earlier == nullptr ||
	    fail_misuse(
		error, "%s: the same file as %s; its rows would count twice", self->file, earlier);
}

static bool
find_states(struct partials *self, const struct facts *facts, struct error *error)
{
	for (size_t i = 0; i < self->aggregates->ncollectors; i++) {
		const struct fact *state = facts_at(self->wanted, FACT_STATE, i);
		struct collector *collector = &self->aggregates->collectors[i];
		struct measure *measure = &collector->measure;

		self->places[i] = facts_place(facts, *state);
		if (self->places[i] == SIZE_MAX)
			return fail_misuse(error,
			    "%s: the partial does not hold what %s needs; give that to --partial",
			    self->file, measure->name);
		if (collector->kind == nullptr && collector->tally == TALLY_COUNTS &&
		    !measure_note_kinds(measure,
			facts_place(facts, (struct fact){ FACT_HOLDS, "numbers", state->text }) !=
			    SIZE_MAX,
			facts_place(facts, (struct fact){ FACT_HOLDS, "times", state->text }) !=
			    SIZE_MAX,
			error)) {
			error_locate(error, "%s", self->file);
			return false;
		}
	}
	return true;
}

static bool
take_head(struct partials *self, struct block *block, const struct fact *list, struct error *error)
{
	struct facts *facts = self->first_file == nullptr ? &self->first : &self->latest;

	if (self->is_inside)
		return refuse_as_changed(self, error);
	self->file = arena_string(&self->arena, bytes_of(block->origin.file));
	if (strcmp(list[0].text, PARTIAL_VERSION) != 0)
		return fail(error,
		    "%s: a partial of version %.20s, and this logcol reads version %s; upgrade it",
		    self->file, list[0].text, PARTIAL_VERSION);
	facts_free(facts);
	for (uint32_t row = 1; row < block->rows; row++)
		facts_add(facts, list[row].kind, list[row].name, list[row].text);
	if (facts_at(facts, FACT_ZONE, 0) == nullptr ||
	    facts_at(facts, FACT_AGGREGATE, 0) == nullptr ||
	    facts->count > (size_t)4 * BLOCK_MOST_COLUMNS)
		return refuse_as_changed(self, error);
	self->is_inside = self->input_has_partial = true;
	self->rows = 0;
	if (block->origin.before == 0 && !check_file_is_new(self, error))
		return false;
	if (self->first_file != nullptr)
		return facts_agree(facts, self->file, &self->first, self->first_file, error) &&
		    find_states(self, facts, error);
	self->first_file = self->file;
	return true;
}

static bool
take_tail_fact(struct partials *self, const struct fact *fact, struct error *error)
{
	char rows[DECIMAL_MOST_BYTES];

	if (fact->kind == FACT_END) {
		self->is_inside = false;
		return bytes_is(bytes_between(rows, decimal_format_unsigned(rows, self->rows)),
			   fact->text) ||
		    refuse_as_changed(self, error);
	}
	const char *earlier = fact->kind == FACT_INPUT
	    ? meet(self, self->receipts, &self->receipt_files, bytes_of(fact->text))
	    : nullptr;
	return earlier == nullptr ||
	    fail_misuse(error,
		"%s: holds the same lines of a log as %s, so they would count twice; is one a copy "
		"of the other, or merged from it?",
		self->file, earlier);
}

static bool
take_facts(struct partials *self, struct block *block, struct column *column, struct error *error)
{
	struct fact *list = ARENA_ARRAY(&block->arena, struct fact, block->rows);

	if (!block_load(block, column, error))
		return false;
	const struct bytes *texts = values_texts(&block->arena, &column->values);
	for (uint32_t row = 0; row < block->rows; row++)
		list[row] = fact_of_value(&block->arena, texts[values_code(&column->values, row)]);
	if (list[0].kind == FACT_VERSION)
		return take_head(self, block, list, error);
	if (!self->is_inside)
		return refuse_as_other(block->origin.file, error);
	for (uint32_t row = 0; row < block->rows; row++)
		if (!take_tail_fact(self, &list[row], error))
			return false;
	return true;
}

/* Leaves the keys, and the states under the names that the grouping has for them, if any. */
static bool
rename_states(const struct partials *self, struct block *block)
{
	struct arena *arena = &block->arena;
	const struct block stored = *block;
	bool is_wanted = false;

	block->ncolumns = 0;
	for (size_t i = 0; i < stored.ncolumns; i++)
		if (!stored.columns[i]->hidden)
			block_append(block, stored.columns[i]);
	for (size_t i = 0; i < 2 * self->aggregates->ncollectors; i++) {
		const struct column *state = block_find_hidden(
		    &stored, partial_column_name(arena, self->places[i / 2], i % 2));

		if (state == nullptr)
			continue;
		struct column *renamed = block_add_column(block, "", state->type);
		*renamed = *state;
		renamed->name = partial_column_name(arena, i / 2, i % 2);
		is_wanted = true;
	}
	return is_wanted;
}

/* FLOW_END: the operand has ended, as it should. */
static enum flow
next_of_operand(struct partials *self, struct block *block, struct error *error)
{
	const char *path = self->paths.names[self->current];

	if (self->input == nullptr) {
		self->input = input_open(path, self->request, error);
		self->input_has_partial = false;
		if (self->input == nullptr)
			return FLOW_FAILED;
	}
	const enum flow flow = self->input->next(self->input, block, error);
	if (flow != FLOW_END)
		return flow;
	if (self->is_inside)
		return flow_if(refuse_as_changed(self, error));
	if (!self->input_has_partial)
		return flow_if(refuse_as_other(path, error));
	source_free(self->input);
	self->input = nullptr;
	self->current++;
	return FLOW_END;
}

/* A block that holds no rows for the grouping comes back empty. */
static enum flow
next(struct source *source, struct block *block, struct error *error)
{
	struct partials *self = (struct partials *)source;
	enum flow flow = FLOW_END;

	while (flow == FLOW_END && self->current < self->paths.count)
		flow = next_of_operand(self, block, error);
	if (flow != FLOW_ON)
		return flow;
	struct column *facts = block_find_hidden(block, PARTIAL_COLUMN);
	const bool only_names = block->rows == 0 && block->ncolumns > 0;

	if (facts != nullptr && !only_names && !take_facts(self, block, facts, error))
		return FLOW_FAILED;
	if (facts == nullptr && !only_names && !self->is_inside)
		return flow_if(refuse_as_other(block->origin.file != nullptr
			? block->origin.file
			: self->paths.names[self->current],
		    error));
	if (facts == nullptr && self->is_inside) {
		self->rows += block->rows;
		if (rename_states(self, block))
			return FLOW_ON;
	}
	block_clear(block);
	return FLOW_ON;
}

static void
free_source(struct source *source)
{
	struct partials *self = (struct partials *)source;

	source_free(self->input);
	listing_free(&self->paths);
	facts_free(&self->first);
	facts_free(&self->latest);
	receipts_free(&self->inodes);
	sketch_sieve_free(&self->sieve);
	arena_free(&self->arena);
	free(self->receipt_files);
	free(self->inode_files);
	free(self);
}

/* Every file counts, whatever its name or size: one may be all that a failed task has left. */
static bool
list_files(struct listing *files, const char *path, struct error *error)
{
	struct listing inner = { 0 };

	if (strcmp(path, "-") == 0 || !path_is_directory(path)) {
		listing_add(files, bytes_of(path));
		return true;
	}
	bool good = listing_read_directory(&inner, path, error);
	for (size_t i = 0; good && i < inner.count; i++) {
		char *whole = path_join(path, inner.names[i]);

		good = list_files(files, whole, error);
		free(whole);
	}
	listing_free(&inner);
	return good;
}

struct partials *
partials_open(char *const *paths, size_t count, const struct request *request,
    struct receipts *receipts, struct error *error)
{
	struct partials *self = NEW(struct partials);
	struct block *block = block_new();
	enum flow flow = FLOW_ON;

	*self = (struct partials){ .source = { .next = next, .free = free_source },
		.request = request,
		.receipts = receipts,
		.sieve.lock = LOCK_FREE };
	for (size_t i = 0; flow == FLOW_ON && i < count; i++) {
		const size_t before = self->paths.count;

		flow = flow_if(list_files(&self->paths, paths[i], error) &&
		    (self->paths.count > before ||
			fail_misuse(error, "%s: holds no partials", paths[i])));
	}
	while (flow == FLOW_ON && self->first_file == nullptr)
		flow = next(&self->source, block, error);
	block_free(block);
	if (flow == FLOW_ON)
		return self;
	source_free(&self->source);
	return nullptr;
}

const struct facts *
partials_facts(const struct partials *self)
{
	return &self->first;
}

bool
partials_choose(struct partials *self, struct aggregates *aggregates, const struct facts *states,
    struct error *error)
{
	self->aggregates = aggregates;
	self->wanted = states;
	self->places = ARENA_ARRAY(&self->arena, size_t, aggregates->ncollectors);
	return find_states(self, &self->first, error);
}

struct source *
partials_source(struct partials *self)
{
	return &self->source;
}

static enum flow
unpack_sketches(void *context, struct block *block, struct error *error)
{
	struct partials *self = context;
	const struct aggregates *aggregates = self->aggregates;
	struct column *sketches = nullptr;
	struct values registers, ranks;

	for (size_t i = 0; i < aggregates->ncollectors && (block->rows > 0 || sketches != nullptr);
	    i++) {
		const struct collector *collector = &aggregates->collectors[i];
		struct column *state =
		    collector->kind == nullptr && collector->tally == TALLY_SKETCH
		    ? block_find_hidden(block, partial_column_name(&block->arena, i, false))
		    : nullptr;

		if (state == nullptr)
			continue;
		/* Two collectors may share a state, and a block has only one sketch. */
		if (sketches == nullptr &&
		    !sketches_unpack(
			block, sketches = state, &self->sieve, &registers, &ranks, error))
			return FLOW_FAILED;
		*state = (struct column){ .name = state->name,
			.type = TYPE_NUMBER,
			.hidden = true,
			.values = registers };
		struct column *weights = block_add_column(
		    block, partial_column_name(&block->arena, i, true), TYPE_NUMBER);
		weights->hidden = true;
		weights->values = ranks;
	}
	return FLOW_ON;
}

struct step
partials_last_step(struct partials *self, size_t memory)
{
	self->sieve.room = memory;
	return (struct step){ .run = unpack_sketches, .context = self };
}
