/* Telling that two partials have counted the same rows of a log. */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/wire.h"
#include "query/partial.h"

uint32_t
marks_add(struct marks *marks, struct bytes mark)
{
	marks->dict.copies = &marks->copies;
	return dict_intern(&marks->dict, mark);
}

static void
add_digest(struct marks *marks, struct bytes first, struct bytes second)
{
	struct buffer both = { 0 };
	char mark[17];

	wire_add_string(&both, first);
	buffer_add(&both, second);
	snprintf(mark, sizeof(mark), "%016" PRIx64, hash_stable(buffer_bytes(&both)));
	marks_add(marks, bytes_of(mark));
	buffer_free(&both);
}

/* --since and --until may share out one block, so a mark stands for the first row that is left. */
static enum flow
mark_block(void *marks, struct block *block, struct error *error)
{
	char row[sizeof(uint32_t)];

	if (block->rows == 0 || block->signature.size == 0)
		return FLOW_ON;
	store_u32(row, block->selection != NULL ? block->selection[0] : 0);
	add_digest(marks, block->signature, (struct bytes){ row, sizeof(row) });
	return FLOW_ON;
}

struct step
marks_step(struct marks *marks)
{
	return (struct step){ .run = mark_block, .context = marks, .in_order = true };
}

void
marks_vary(struct marks *marks, struct bytes how)
{
	struct marks old = *marks;

	*marks = (struct marks){ 0 };
	for (uint32_t id = 0; id < old.dict.count; id++)
		add_digest(marks, old.dict.values[id], how);
	marks_free(&old);
}

void
marks_free(struct marks *marks)
{
	dict_free(&marks->dict);
	arena_free(&marks->copies);
}
