#include "query/receipts.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/wire.h"

uint32_t
receipts_add(struct receipts *receipts, struct bytes receipt)
{
	receipts->dict.copies = &receipts->copies;
	return dict_intern(&receipts->dict, receipt);
}

static void
add_digest(struct receipts *receipts, struct bytes first, struct bytes second)
{
	struct buffer both = { 0 };
	char receipt[17];

	wire_add_string(&both, first);
	buffer_add(&both, second);
	snprintf(receipt, sizeof(receipt), "%016" PRIx64, hash_stable(buffer_bytes(&both)));
	receipts_add(receipts, bytes_of(receipt));
	buffer_free(&both);
}

/* --since and --until may share out one block, so a receipt stands for the first row that is left.
 */
static enum flow
note_block(void *receipts, struct block *block, struct error *error)
{
	char row[sizeof(uint32_t)];

	if (block->rows == 0 || block->signature.size == 0)
		return FLOW_ON;
	store_u32(row, block->selection != nullptr ? block->selection[0] : 0);
	add_digest(receipts, block->signature, (struct bytes){ row, sizeof(row) });
	return FLOW_ON;
}

struct step
receipts_step(struct receipts *receipts)
{
	return (struct step){ .run = note_block, .context = receipts, .in_order = true };
}

void
receipts_vary(struct receipts *receipts, struct bytes how)
{
	struct receipts old = *receipts;

	*receipts = (struct receipts){ 0 };
	for (uint32_t id = 0; id < old.dict.count; id++)
		add_digest(receipts, old.dict.values[id], how);
	receipts_free(&old);
}

void
receipts_free(struct receipts *receipts)
{
	dict_free(&receipts->dict);
	arena_free(&receipts->copies);
}
