#include "query/leaders.h"

#include "base/dict.h"

/* A heap with the worst rank on top. */
struct board {
	size_t count;
	uint64_t *ranks;
};

struct leaders {
	struct lock lock;
	uint64_t limit;
	size_t memory_left;
	struct arena copies;
	struct dict keys;
	size_t nboards;
	struct board *boards; /* by id in keys */
};

struct leaders *
leaders_new(uint64_t limit, size_t memory)
{
	struct leaders *leaders = NEW(struct leaders);

	*leaders = (struct leaders){ LOCK_FREE, limit, memory, .keys.copies = &leaders->copies };
	return leaders;
}

static bool
afford(struct leaders *leaders, size_t bytes)
{
	const bool can = bytes <= leaders->memory_left;

	leaders->memory_left -= can ? bytes : 0;
	return can;
}

static uint32_t
find_board(struct leaders *leaders, struct bytes key)
{
	enum { BOARD_OVERHEAD = 128 };
	const uint32_t id = dict_find(&leaders->keys, key);

	if (id != DICT_ABSENT || !afford(leaders, key.size + BOARD_OVERHEAD))
		return id;
	APPEND(leaders->boards, leaders->nboards) = (struct board){ 0 };
	return dict_intern(&leaders->keys, key);
}

/* No row with a greater rank than this can be among the first. */
static uint64_t
cutoff_of(const struct leaders *leaders, uint32_t id)
{
	if (id == DICT_ABSENT || leaders->boards[id].count < leaders->limit)
		return UINT64_MAX;
	return leaders->boards[id].ranks[0];
}

static void
enter(struct leaders *leaders, struct board *board, uint64_t rank)
{
	size_t at = 0;

	if (board->count == leaders->limit) {
		for (size_t child; (child = 2 * at + 1) < board->count; at = child) {
			child += child + 1 < board->count &&
			    board->ranks[child + 1] > board->ranks[child];
			if (board->ranks[child] <= rank)
				break;
			board->ranks[at] = board->ranks[child];
		}
	} else if (afford(leaders, 2 * sizeof(rank))) {
		APPEND(board->ranks, board->count) = rank;
		for (at = board->count - 1; at > 0 && board->ranks[(at - 1) / 2] < rank;
		    at = (at - 1) / 2)
			board->ranks[at] = board->ranks[(at - 1) / 2];
	} else {
		return;
	}
	board->ranks[at] = rank;
}

void
leaders_filter(struct leaders *leaders, struct block *block, const struct values *ranked,
    const uint64_t *ranks, const struct values *per)
{
	const uint32_t nkeys = per != nullptr ? per->count : 1, rows = block->rows;
	const struct bytes *keys = per != nullptr ? values_texts(&block->arena, per) : &BYTES("");
	uint32_t *ids = ARENA_ARRAY(&block->arena, uint32_t, nkeys);
	uint64_t *cutoffs = ARENA_ARRAY(&block->arena, uint64_t, nkeys);
	uint32_t *kept = ARENA_ARRAY(&block->arena, uint32_t, rows), count = 0;
	uint64_t best = UINT64_MAX;

	for (uint32_t code = 0; code < ranked->count; code++)
		best = MIN(best, ranks[code]);
	lock_take(&leaders->lock);
	for (uint32_t key = 0; key < nkeys; key++) {
		ids[key] = find_board(leaders, keys[key]);
		cutoffs[key] = cutoff_of(leaders, ids[key]);
	}
	for (uint32_t row = 0; row < rows && (per != nullptr || best <= cutoffs[0]); row++) {
		const uint32_t key = per != nullptr ? values_code(per, row) : 0;
		const uint64_t rank = ranks[values_code(ranked, row)];

		if (rank > cutoffs[key])
			continue;
		kept[count++] = row;
		if (rank < cutoffs[key] && ids[key] != DICT_ABSENT) {
			enter(leaders, &leaders->boards[ids[key]], rank);
			cutoffs[key] = cutoff_of(leaders, ids[key]);
		}
	}
	lock_release(&leaders->lock);

	/* Many of those have been overtaken since. */
	const uint32_t ncandidates = count;
	count = 0;
	for (uint32_t i = 0; i < ncandidates; i++) {
		const uint32_t row = kept[count] = kept[i];

		count += ranks[values_code(ranked, row)] <=
		    cutoffs[per != nullptr ? values_code(per, row) : 0];
	}
	block_select(block, kept, count);
}

void
leaders_free(struct leaders *leaders)
{
	if (leaders == nullptr)
		return;
	for (size_t i = 0; i < leaders->nboards; i++)
		free(leaders->boards[i].ranks);
	free(leaders->boards);
	dict_free(&leaders->keys);
	arena_free(&leaders->copies);
	free(leaders);
}
