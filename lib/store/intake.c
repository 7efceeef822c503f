#include "store/intake.h"

#include "base/escape.h"
#include "log/parse.h"
#include "query/runs.h"
#include "store/merge.h"
#include "store/replay.h"
#include "store/scatter.h"

/* Small logs end a batch too, since each has an entry in memory. */
enum { LINES_PER_ENTRY = 16 };

struct intake {
	struct sink sink;
	struct store *store;
	const struct add_options *options;
	struct add_outcome *outcome;

	struct scratch scratch;
	struct pieces pieces;
	struct ledger_writer ledger;
	uint64_t lines; /* since the last commit */

	/* Of the log that has not ended: where its pieces and entries start, and what it adds. */
	size_t first_piece, first_entry;
	struct schema columns;
	uint64_t lines_seen, expired_rows;

	/* For admitting, which runs ahead: the store's columns, and those the open log adds. */
	struct schema admitted, spanned;
};

struct admission {
	struct verdict *verdicts;
	struct scattered scattered;
};

/* Rows taken earlier speak for a log, so that one bad line at its end does not condemn it. */
static bool
judge(const struct intake *self, const struct log_part *part, struct error *error)
{
	const struct arrival *arrival = part->cookie;
	struct line_counts counts = part->counts;

	if (part->failure != nullptr)
		return fail(error, "%s", part->failure);
	counts.rows += (uint64_t)arrival->known_surplus;
	return log_judge(&self->options->logs, &counts, error);
}

static bool
is_admitted(const struct intake *self, const struct column *column)
{
	return column->hidden || schema_find(&self->admitted, column->name) != nullptr;
}

/* Not those that only the other logs of the block have. */
static void
add_new_columns(struct intake *self, const struct block *block, const bool *was_admitted,
    const struct log_part *part)
{
	for (size_t i = 0; i < block->ncolumns; i++) {
		const struct values *values = &block->columns[i]->values;
		uint32_t row = was_admitted[i] ? part->rows : 0;

		while (row < part->rows &&
		    value_is_missing(values, values_code(values, part->first_row + row)))
			row++;
		if (row < part->rows && !is_admitted(self, block->columns[i]))
			schema_add_column(&self->spanned, block->columns[i]);
	}
}

/* For the log so far. No program could pass on more columns than a block may have. */
static bool
has_room(const struct intake *self, const struct log_part *part, struct error *error)
{
	return self->spanned.count == 0 ||
	    self->admitted.nvisible + self->spanned.nvisible <= BLOCK_MOST_COLUMNS ||
	    fail(error, "%s: would give the store " TOO_MANY_COLUMNS, arrival_name(part->cookie));
}

static enum flow
admit(void *sink, struct block *block, struct error *error)
{
	struct intake *self = sink;
	size_t count;
	const struct log_part *parts = log_parts(block, &count);
	struct admission *admission = ARENA_ZEROS(&block->arena, struct admission, 1);
	struct verdict *verdicts = ARENA_ZEROS(&block->arena, struct verdict, count);
	bool *was_admitted = ARENA_ARRAY(&block->arena, bool, block->ncolumns);
	enum fate fate = FATE_OPEN;
	struct error cause;

	admission->verdicts = verdicts;
	block->admitted = admission;
	if (!block_load_all(block, error))
		return FLOW_FAILED;
	for (size_t i = 0; i < block->ncolumns; i++)
		was_admitted[i] = is_admitted(self, block->columns[i]);
	for (size_t i = 0; i < count; i++) {
		add_new_columns(self, block, was_admitted, &parts[i]);
		if (!has_room(self, &parts[i], &cause) || !judge(self, &parts[i], &cause))
			verdicts[i].failure = arena_string(&block->arena, bytes_of(cause.text));
		if (parts[i].is_last && verdicts[i].failure == nullptr)
			schema_add_schema(&self->admitted, &self->spanned);
		if (parts[i].is_last)
			schema_free(&self->spanned);
	}
	/* Backwards, as a log's last part decides for those before it. */
	for (size_t i = count; i-- > 0; verdicts[i].fate = fate)
		if (parts[i].is_last)
			fate = verdicts[i].failure == nullptr ? FATE_SETTLED : FATE_DROPPED;
	return FLOW_ON;
}

static void
add_source_column(struct block *block, const char *source)
{
	struct schema taken = { 0 };

	schema_add_block(&taken, block);
	char *name = schema_unused_name(&taken, "source");
	block_add_column(block, arena_string(&block->arena, bytes_of(name)), TYPE_TEXT)->values =
	    values_constant(&block->arena, escape(&block->arena, bytes_of(source)), block->rows);
	free(name);
	schema_free(&taken);
}

static enum flow
prepare(void *sink, struct block *block, struct error *error)
{
	const struct intake *self = sink;
	struct admission *admission = block->admitted;

	if (*self->options->source != '\0')
		add_source_column(block, self->options->source);
	admission->scattered = scatter(self->store, block, admission->verdicts);
	return FLOW_ON;
}

static void
add_entry(struct intake *self, struct entry entry)
{
	APPEND(self->ledger.entries.list, self->ledger.entries.count) = entry;
}

static uint64_t
lines_before_first_row(const struct block *block, const struct log_part *part)
{
	uint64_t count = 0;

	for (size_t i = part->first_aside;
	    i < part->first_aside + part->nasides && block->asides[i].row == part->first_row; i++)
		count += block->asides[i].kind != ASIDE_FILLER;
	return count;
}

static void
mark_lines(struct intake *self, struct progress *progress, const uint64_t *prints, size_t count)
{
	const uint64_t marks_at =
	    count > 0 ? ledger_start_marks(&self->ledger, &progress->trace) : 0;

	for (size_t i = 0; i < count; i++) {
		trace_add(&progress->trace, prints[i]);
		ledger_add_mark(&self->ledger, &progress->trace);
	}
	struct entry entry = progress_entry(progress);
	entry.nmarks = count;
	entry.marks_at = marks_at;
	add_entry(self, entry);
}

static struct entry *
last_entry(const struct intake *self)
{
	return &self->ledger.entries.list[self->ledger.entries.count - 1];
}

static void
record_part(struct intake *self, struct block *block, const struct log_part *part,
    const struct verdict *verdict)
{
	struct arrival *arrival = part->cookie;
	struct progress *progress = &arrival->progress;
	const size_t count = part->counts.lines - self->lines_seen;
	uint64_t *prints = ARENA_ARRAY(&block->arena, uint64_t, count);

	replay_take_prints(arrival, prints, count);
	const bool is_unended = count > 0 && (prints[count - 1] & PRINT_UNENDED) != 0;
	if (progress->first_row == NO_ROW && part->rows > 0)
		progress->first_row = progress->trace.lines + lines_before_first_row(block, part);
	progress->latest = MAX(progress->latest, verdict->latest);
	progress->surplus =
	    arrival->known_surplus + (int64_t)(part->counts.rows - part->counts.rejected);
	mark_lines(self, progress, prints, count - is_unended);
	/* Should the last line prove to be half of one, the lines before it are still known. */
	if (is_unended) {
		last_entry(self)->end = END_OF_LOG;
		mark_lines(self, progress, prints + count - 1, 1);
	}
	self->lines += count + LINES_PER_ENTRY;
	self->lines_seen = part->counts.lines;
	self->expired_rows += verdict->expired_rows;
}

static void
stage_pieces(struct intake *self, struct block *block, enum fate fate)
{
	const struct scattered *scattered = &((const struct admission *)block->admitted)->scattered;
	const size_t first = self->pieces.count;

	for (size_t i = 0; i < scattered->count && !self->options->stores_nothing; i++)
		if (scattered->fates[i] == fate)
			APPEND(self->pieces.list, self->pieces.count) = scattered->pieces[i];
	if (self->pieces.count == first)
		return;
	/* Pieces are made in the order of the parts, so those of one fate lie together. */
	const struct piece *last = &self->pieces.list[self->pieces.count - 1];
	const uint64_t start = self->pieces.list[first].offset;
	const struct run run = run_to_scratch(&self->scratch,
	    (struct bytes){ block->output.data + start, last->offset + last->size - start });
	for (size_t i = first; i < self->pieces.count; i++)
		self->pieces.list[i].offset += run.offset - start;
	struct schema *columns = fate == FATE_OPEN ? &self->columns : &self->store->manifest.schema;
	for (size_t i = 0; i < block->ncolumns; i++)
		if (scattered->has_column[fate][i])
			schema_add_column(columns, block->columns[i]);
}

/* What is staged from now on can be taken back, and nothing before. */
static void
settle(struct intake *self)
{
	schema_add_schema(&self->store->manifest.schema, &self->columns);
	schema_free(&self->columns);
	self->outcome->expired_rows += self->expired_rows;
	self->expired_rows = 0;
	self->first_piece = self->pieces.count;
	self->first_entry = self->ledger.entries.count;
}

static void
end_log(struct intake *self, const struct log_part *part, const struct verdict *verdict)
{
	struct line_counts *counts = &self->outcome->counts;

	if (verdict->fate == FATE_DROPPED) {
		notice("%s", verdict->failure);
		self->outcome->nbad++;
		self->pieces.count = self->first_piece;
		self->ledger.entries.count = self->first_entry;
		self->expired_rows = 0;
		schema_free(&self->columns);
	} else {
		arrival_end_entry(part->cookie, last_entry(self));
		arrival_report_waiting(part->cookie);
		if (counts->rejected == 0 && part->counts.rejected > 0)
			counts->first_rejected =
			    memory_string(bytes_of(part->counts.first_rejected));
		line_counts_add(counts, part->counts);
	}
	settle(self);
	self->lines_seen = 0;
	arrival_free(part->cookie);
}

static bool
commit(struct intake *self, bool is_last, struct error *error)
{
	if (self->ledger.entries.count == 0)
		return true;
	/* Until the round ends, its surveys need the ledger's files to stay. */
	if (!merge_in(self->store, &self->pieces, self->scratch.fd, &self->outcome->nbad, error) ||
	    (is_last && !ledger_absorb(&self->ledger, error)))
		return false;
	ledger_finish(&self->ledger);
	store_commit(self->store);
	scratch_close(&self->scratch);
	self->scratch = SCRATCH_UNUSED;
	self->pieces.count = self->first_piece = self->first_entry = self->lines = 0;
	return true;
}

static bool
is_due(const struct intake *self)
{
	return self->lines >= self->options->batch_lines;
}

/* The lines so far are committed with a pause, from which a run that was cut short resumes. */
static bool
commit_midway(struct intake *self, const struct log_part *part, const struct verdict *verdict,
    struct error *error)
{
	struct arrival *arrival = part->cookie;
	const struct log_options *options = &self->options->logs;

	if (!is_due(self) || !arrival->is_surveyed_whole || verdict->failure != nullptr ||
	    arrival->progress.first_row == NO_ROW || (options->strict && !options->keep_going))
		return true;
	struct entry *pause = last_entry(self);
	pause->resumes = arrival->progress.resumes;
	pause->end = arrival->progress.resumes = (uint64_t)self->store->manifest.generation + 1;
	settle(self);
	return commit(self, false, error);
}

static enum flow
write_block(void *sink, struct block *block, struct error *error)
{
	struct intake *self = sink;
	const struct verdict *verdicts = ((const struct admission *)block->admitted)->verdicts;
	size_t count, i = 0;
	const struct log_part *parts = log_parts(block, &count);

	for (; i < count && verdicts[i].fate != FATE_OPEN; i++) {
		if (verdicts[i].fate == FATE_SETTLED)
			record_part(self, block, &parts[i], &verdicts[i]);
		if (parts[i].is_last)
			end_log(self, &parts[i], &verdicts[i]);
	}
	if (i > 0) {
		stage_pieces(self, block, FATE_SETTLED);
		settle(self);
		if (is_due(self) && !commit(self, false, error))
			return FLOW_FAILED;
	}
	if (i == count)
		return FLOW_ON;
	for (; i < count; i++)
		record_part(self, block, &parts[i], &verdicts[i]);
	stage_pieces(self, block, FATE_OPEN);
	return flow_if(commit_midway(self, &parts[count - 1], &verdicts[count - 1], error));
}

struct intake *
intake_new(struct store *store, const struct add_options *options, struct add_outcome *outcome)
{
	struct intake *self = NEW(struct intake);

	*self =
	    (struct intake){ .sink = { .admit = admit, .prepare = prepare, .write = write_block },
		    .store = store,
		    .options = options,
		    .outcome = outcome,
		    .scratch = SCRATCH_UNUSED,
		    .ledger.store = store };
	schema_add_schema(&self->admitted, &store->manifest.schema);
	return self;
}

struct sink *
intake_sink(struct intake *self)
{
	return &self->sink;
}

bool
intake_finish(struct intake *self, const struct entries *more, struct error *error)
{
	for (size_t i = 0; i < more->count; i++)
		add_entry(self, more->list[i]);
	return commit(self, true, error);
}

void
intake_free(struct intake *self)
{
	ledger_writer_free(&self->ledger);
	scratch_close(&self->scratch);
	schema_free(&self->columns);
	schema_free(&self->admitted);
	schema_free(&self->spanned);
	free(self->pieces.list);
	free(self);
}
