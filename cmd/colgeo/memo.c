#include "memo.h"

#include "query/lexer.h"
#include "query/shards.h"

static constexpr uint32_t NOT_LOOKED_UP = NO_ADDRESS - 1;

struct memo {
	const struct database *database;
	size_t most_bytes;
	struct gate gate; /* shut in order to forget */
	struct shards texts;
	struct known {
		uint32_t count;
		uint32_t *records; /* by the text's place in its shard */
	} known[SHARDS];
};

struct finding {
	struct memo *memo;
	const struct bytes *texts;
	const uint32_t *ids;
	uint64_t *records;
	bool is_good;
	struct error *error;
};

struct memo *
memo_new(const struct database *database, size_t most_bytes)
{
	struct memo *self = NEW(struct memo);

	self->database = database;
	self->most_bytes = most_bytes;
	self->gate = GATE_OPEN;
	shards_init(&self->texts);
	return self;
}

/* Also the first of a list, as in X-Forwarded-For, and one with a port, brackets or both. */
static struct address
address_within(struct bytes text)
{
	struct address address = address_parse(text);

	if (address.kind != ADDRESS_NONE)
		return address;
	text = without_blanks(bytes_cut(&text, ','));
	if (bytes_starts(text, BYTES("["))) {
		text = bytes_after(text, 1);
		return address_parse(bytes_cut(&text, ']'));
	}
	address = address_parse(text);
	return address.kind != ADDRESS_NONE ? address : address_parse(bytes_cut(&text, ':'));
}

/* After a failure the text stays unknown, so that every block which has it fails too. */
static void
find_in_shard(void *context, uint32_t shard, const uint32_t *items, size_t count)
{
	struct finding *job = context;
	struct known *known = &job->memo->known[shard];

	for (size_t i = 0; i < count; i++) {
		const uint32_t item = items[i], place = shard_index_of(job->ids[item]);

		if (place == known->count)
			APPEND(known->records, known->count) = NOT_LOOKED_UP;
		uint32_t record = known->records[place];
		if (record == NOT_LOOKED_UP) {
			const struct address address = address_within(job->texts[item]);

			record = NO_ADDRESS;
			if (address.kind != ADDRESS_NONE &&
			    !database_find(job->memo->database, address, &record, job->error)) {
				job->is_good = false;
				continue;
			}
			known->records[place] = record;
		}
		job->records[item] = record;
	}
}

static void
forget_if_full(struct memo *self)
{
	if (self->texts.memory <= self->most_bytes)
		return;
	gate_shut(&self->gate);
	if (self->texts.memory > self->most_bytes) {
		shards_free(&self->texts);
		for (struct known *known = self->known; known < self->known + SHARDS; known++) {
			free(known->records);
			*known = (struct known){ 0 };
		}
	}
	gate_leave(&self->gate);
}

bool
memo_find(struct memo *self, struct arena *arena, const struct bytes *texts, uint32_t count,
    uint64_t *records, struct error *error)
{
	uint32_t *ids = ARENA_ARRAY(arena, uint32_t, count);
	struct finding job = { self, texts, ids, .is_good = true, .error = error };

	job.records = records;
	gate_enter(&self->gate);
	shards_intern(&self->texts, arena, texts, count, ids, find_in_shard, &job);
	gate_leave(&self->gate);
	forget_if_full(self);
	return job.is_good;
}
