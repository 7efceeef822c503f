#include "stream/stored.h"

#include <inttypes.h>

bool
stored_locate(const struct stored_block *stored, uint64_t offset, struct error *error)
{
	error_locate(error, "%s: offset %" PRIu64, stored->reader->name, stored->offset + offset);
	return false;
}

bool
stored_refuse(
    const struct stored_block *stored, uint64_t offset, const char *what, struct error *error)
{
	error_format(error, 1, DAMAGED "%s", what);
	return stored_locate(stored, offset, error);
}

/* Also gives the checksum of the content. */
static bool
fetch(const struct stored_block *stored, struct arena *arena, uint64_t offset, size_t size,
    struct bytes *content, uint32_t *sum, struct error *error)
{
	struct arena scratch = { 0 };
	char *copy = stored->data == nullptr
	    ? arena_alloc(stored->inflated ? arena : &scratch, size, 1)
	    : nullptr;
	const struct bytes whole = { copy != nullptr ? copy : stored->data + offset, size };

	*content = whole;
	const bool good =
	    (copy == nullptr ||
		reader_read_at(stored->reader, stored->offset + offset, copy, size, error)) &&
	    (stored->inflated || member_inflate(whole, arena, content, error) ||
		stored_locate(stored, offset, error));
	if (good)
		*sum = stored->inflated ? checksum(whole) : member_checksum(whole);
	arena_free(&scratch);
	return good;
}

bool
stored_fetch(const struct stored_block *stored, struct arena *arena, uint64_t offset, size_t size,
    struct bytes *content, struct error *error)
{
	uint32_t sum;

	return fetch(stored, arena, offset, size, content, &sum, error);
}

size_t
stored_part_size(const struct stored_block *stored, const struct part *part)
{
	return stored->inflated && part->member_size > 0 ? part->size : part->member_size;
}

bool
stored_fetch_part(const struct stored_block *stored, struct arena *arena, const struct part *part,
    struct bytes *content, struct error *error)
{
	uint32_t sum = 0;

	if (part->member_size == 0) {
		*content = (struct bytes){ part->inline_data, part->size };
		return true;
	}
	return fetch(stored, arena, part->offset, stored_part_size(stored, part), content, &sum,
		   error) &&
	    ((content->size == part->size && sum == part->checksum) ||
		stored_refuse(
		    stored, part->offset, "a part is not the one that its directory names", error));
}
