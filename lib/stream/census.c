#include "stream/census.h"

#include "block/numbers.h"

enum { MOST_VALUES = 64, MOST_BYTES = 800, FEWEST_ROWS = 1024 };

void
census_add(struct buffer *note, struct block *block, const struct values *values, uint32_t first,
    uint32_t end)
{
	uint64_t counts[MOST_VALUES] = { 0 };
	struct buffer census = { 0 };
	char scratch[VALUE_MOST_BYTES];

	if (values->codes != nullptr && values->distinct && values->count <= MOST_VALUES &&
	    end - first >= FEWEST_ROWS)
		codes_count(
		    &block->arena, values->codes + first, end - first, values->count, counts);
	for (uint32_t code = 0; code < MOST_VALUES && census.size <= MOST_BYTES; code++) {
		if (counts[code] == 0)
			continue;
		wire_add_string(&census, value_text(values, code, scratch));
		wire_add_varint(&census, counts[code]);
	}
	wire_add_string(
	    note, census.size > 0 && census.size <= MOST_BYTES ? buffer_bytes(&census) : BYTES(""));
	buffer_free(&census);
}

bool
census_read(struct bytes census, struct block *block, struct column *column, uint32_t rows,
    const int64_t **counts)
{
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, census.size);
	int64_t *list = ARENA_ARRAY(&block->arena, int64_t, census.size);
	struct wire wire = { .rest = census };
	uint32_t count = 0;

	for (; wire.rest.size > 0 && !wire.bad; count++) {
		texts[count] = wire_string(&wire);
		list[count] = wire_count(&wire, rows);
		wire.bad |= list[count] == 0 || bytes_has(texts[count], '\n');
		rows -= (uint32_t)list[count];
	}
	column->values = (struct values){ .count = count, .texts = texts };
	values_try_numbers(&block->arena, &column->values, column->type);
	*counts = list;
	return !wire.bad && rows == 0;
}
