#include "store/scatter.h"

#include "base/escape.h"
#include "block/rebuild.h"
#include "log/shape.h"
#include "store/partition.h"
#include "stream/encode.h"

enum { WIDE_COLUMNS = 128, ROUGH_ROWS = 1024, FULL_TEXT_BYTES = LARGE_BLOCK_BYTES / 3 };
/* The share of whatever is not stored. */
enum { DISCARDED = 0 };

struct target {
	int64_t partition, fate;
};

struct dealer {
	const struct manifest *manifest;
	const struct values *times; /* null if the block has none */
	bool are_instants;
	struct dict targets; /* by share */
	struct time_range *ranges; /* likewise */
	uint32_t *row_shares, *aside_shares;
};

static uint32_t
find_share(struct dealer *dealer, struct target target)
{
	size_t count = dealer->targets.count;
	const uint32_t share =
	    dict_intern(&dealer->targets, (struct bytes){ (const char *)&target, sizeof(target) });

	if (share == count)
		APPEND(dealer->ranges, count) = RANGE_EMPTY;
	return share;
}

static struct time_range
time_of_row(const struct dealer *dealer, uint32_t row)
{
	const struct values *times = dealer->times;
	struct decimal instant;

	if (times == nullptr || value_is_missing(times, values_code(times, row)))
		return RANGE_EMPTY;
	const uint32_t code = values_code(times, row);
	if (!dealer->are_instants || !value_instant(times, code, nullptr, &instant))
		return RANGE_UNKNOWN;
	const int64_t seconds = times->form == FORM_TIME
	    ? floor_divide(times->numbers[code], powers_of_ten[times->scale])
	    : instant_seconds(instant);
	return (struct time_range){ seconds, seconds };
}

static void
deal_rows(struct dealer *dealer, const struct log_part *part, struct verdict *verdict)
{
	const enum period period = dealer->manifest->period;
	int64_t start = 0, end = 0;
	uint32_t share = DISCARDED;

	for (uint32_t row = part->first_row; row < part->first_row + part->rows; row++) {
		const struct time_range time = time_of_row(dealer, row);
		const int64_t seconds = range_is_dated(time) ? time.least : TIME_NEVER;

		if (seconds < start || seconds >= end) {
			start = partition_of_range(period, time);
			end = start < TIME_NEVER ? partition_end(period, start) : TIME_NEVER + 1;
			share = start < dealer->manifest->horizon
			    ? DISCARDED
			    : find_share(dealer, (struct target){ start, verdict->fate });
		}
		dealer->row_shares[row] = share;
		dealer->ranges[share] = range_union(dealer->ranges[share], time);
		verdict->latest = MAX(verdict->latest, seconds);
		verdict->expired_rows += share == DISCARDED;
	}
}

/* A header stays with the rows beside it. A rejected line has no time that could be trusted. */
static void
deal_asides(struct dealer *dealer, const struct block *block, const struct log_part *part,
    const struct verdict *verdict)
{
	for (size_t i = part->first_aside; i < part->first_aside + part->nasides; i++) {
		if (part->rows > 0 && block->asides[i].kind != ASIDE_REJECTED) {
			dealer->aside_shares[i] = dealer->row_shares[MIN(
			    block->asides[i].row, part->first_row + part->rows - 1)];
			continue;
		}
		dealer->aside_shares[i] =
		    find_share(dealer, (struct target){ TIME_NEVER, verdict->fate });
	}
}

static enum piece_kind
kind_of_share(const struct block *block, const struct share *share)
{
	const uint64_t text_bytes = block->input.size * share->nrows / MAX(block->rows, 1);

	if (share->nrows >= FULL_BLOCK_ROWS || text_bytes >= FULL_TEXT_BYTES)
		return PIECE_COPIED;
	return share->nrows < ROUGH_ROWS ? PIECE_ROUGH : PIECE_SMALL;
}

/* The columns that the lines need. False if that cannot be told. */
static bool
find_slots(struct block *block, struct dict *names)
{
	const struct column *shapes = block_find_hidden(block, SHAPE_COLUMN);
	char scratch[VALUE_MOST_BYTES];
	struct shape_piece piece;
	struct error ignored;

	for (uint32_t code = 0; shapes != nullptr && code < shapes->values.count; code++) {
		struct bytes shape =
		    unescape(&block->arena, value_text(&shapes->values, code, scratch));

		while (shape.size > 0) {
			if (!shape_take_piece(&shape, &block->arena, &piece, &ignored))
				return false;
			if (piece.spelling.style != nullptr)
				dict_intern(names, bytes_of(piece.column));
		}
	}
	return shapes != nullptr;
}

/* A log with countless keys must not leave them to those that share a block with it. */
static void
keep_own_columns(struct block *block, bool *is_kept)
{
	struct dict needed = { 0 };
	const bool keeps_all = block->ncolumns < WIDE_COLUMNS || !find_slots(block, &needed);
	size_t kept = 0;

	for (size_t i = 0; i < block->ncolumns; i++) {
		struct column *column = block->columns[i];

		if (keeps_all || !values_are_missing(&column->values) ||
		    dict_find(&needed, bytes_of(column->name)) != DICT_ABSENT) {
			block->columns[kept++] = column;
			is_kept[i] = true;
		}
	}
	block->ncolumns = kept;
	dict_free(&needed);
}

static struct scattered
encode_shares(const struct dealer *dealer, struct block *block, int level)
{
	const uint32_t nshares = dealer->targets.count;
	const struct share *shares =
	    block_deal(block, dealer->row_shares, dealer->aside_shares, nshares);
	const struct scattered made = { nshares - 1,
		ARENA_ARRAY(&block->arena, struct piece, nshares),
		ARENA_ARRAY(&block->arena, enum fate, nshares),
		{ ARENA_ZEROS(&block->arena, bool, block->ncolumns),
		    ARENA_ZEROS(&block->arena, bool, block->ncolumns) } };
	struct block *taken = block_new();

	for (uint32_t i = DISCARDED + 1; i < nshares; i++) {
		const size_t start = block->output.size;
		const enum piece_kind kind = kind_of_share(block, &shares[i]);
		struct target target;

		memcpy(&target, dealer->targets.values[i].data, sizeof(target));
		block_take(taken, block, &shares[i]);
		keep_own_columns(taken, made.has_column[target.fate]);
		encode_packed(&block->output, taken,
		    kind == PIECE_ROUGH ? MIN(level, LEVEL_FOR_PIPES) : level);
		block_clear(taken);
		made.pieces[i - 1] = (struct piece){ target.partition, dealer->ranges[i], nullptr,
			start, block->output.size - start, shares[i].nrows, kind };
		made.fates[i - 1] = (enum fate)target.fate;
	}
	block_free(taken);
	return made;
}

struct scattered
scatter(const struct store *store, struct block *block, struct verdict *verdicts)
{
	const struct column *time = block_find(block, "time");
	struct dealer dealer = { .manifest = &store->manifest,
		.times = time != nullptr ? &time->values : nullptr,
		.are_instants = time != nullptr && time->type == TYPE_TIME,
		.targets.copies = &block->arena,
		.row_shares = ARENA_ZEROS(&block->arena, uint32_t, block->rows),
		.aside_shares = ARENA_ZEROS(&block->arena, uint32_t, block->nasides) };
	size_t nparts;
	const struct log_part *parts = log_parts(block, &nparts);

	find_share(&dealer, (struct target){ 0, FATE_DROPPED });
	for (size_t i = 0; i < nparts; i++) {
		verdicts[i].latest = -TIME_NEVER;
		if (verdicts[i].fate == FATE_DROPPED)
			continue;
		deal_rows(&dealer, &parts[i], &verdicts[i]);
		deal_asides(&dealer, block, &parts[i], &verdicts[i]);
	}
	const struct scattered made = encode_shares(&dealer, block, store->level);
	dict_free(&dealer.targets);
	free(dealer.ranges);
	return made;
}
