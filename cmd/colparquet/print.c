#include "print.h"

#include <inttypes.h>

#include "base/stats.h"
#include "cursor.h"
#include "literal.h"

enum { BATCH_BYTES = 64 << 10, LONGEST_LINE_BYTES = 16 << 20 };

struct printer {
	struct footer footer;
	struct cursor *cursors;
	struct bytes *keys; /* each with what goes before and after it */
	size_t bytes_held;
	struct buffer lines;
	struct arena scratch;
	line_taker *take;
	void *context;
	bool is_stopped;
};

static bool
fail_at(const struct cursor *cursor, struct error *error)
{
	error_locate(error, "column '%.*s': offset %" PRIu64, BYTES_SHOWN(cursor->leaf->name),
	    cursor->page_offset);
	return false;
}

static void
flush(struct printer *self)
{
	self->is_stopped = !self->take(self->context, buffer_bytes(&self->lines));
	self->lines.size = 0;
}

static bool
fits(size_t size, struct error *error)
{
	return size < LONGEST_LINE_BYTES ||
	    fail(error, "a line would have more than %d MiB", LONGEST_LINE_BYTES >> 20);
}

static bool
print_row(struct printer *self, struct error *error)
{
	struct buffer *lines = &self->lines;
	const size_t start = lines->size;
	struct bytes value;

	for (size_t i = 0; i < self->footer.nleaves; i++) {
		struct cursor *cursor = &self->cursors[i];

		buffer_add(lines, self->keys[i]);
		if (!cursor_next(cursor, &value, error) || !fits(value.size, error) ||
		    !literal_add(lines, &self->scratch, cursor->leaf, value, error) ||
		    !fits(lines->size - start, error))
			return fail_at(cursor, error);
	}
	buffer_add(lines, BYTES("}\n"));
	if (lines->size >= BATCH_BYTES)
		flush(self);
	return true;
}

static bool
print_group(struct printer *self, const struct record *group, struct error *error)
{
	const uint64_t rows = (uint64_t)group->numbers[GROUP_ROWS];
	struct record chunk;
	uint32_t count;
	struct wire chunks = thrift_read_list(group, GROUP_CHUNKS, &count);

	if (count != self->footer.nleaves)
		return fail(error, "a row group does not have the columns of the schema");
	if (rows == 0 || count == 0)
		return true;
	for (uint32_t i = 0; i < count; i++) {
		thrift_read(&chunks, &chunk);
		if (!cursor_start(&self->cursors[i], &chunk, rows, error))
			return fail_at(&self->cursors[i], error);
	}
	for (uint64_t row = 0; row < rows && !self->is_stopped; row++)
		if (!print_row(self, error))
			return false;
	for (uint32_t i = 0; i < count && !self->is_stopped; i++)
		if (self->cursors[i].left > 0)
			return fail(error, "a page has surplus values") ||
			    fail_at(&self->cursors[i], error);
	stats.blocks_read++;
	stats.rows += rows;
	return true;
}

static bool
print_groups(struct printer *self, struct error *error)
{
	struct record group;
	uint32_t left;
	uint64_t rows = 0;
	struct wire groups = thrift_read_list(&self->footer.file, FILE_GROUPS, &left);

	for (; left > 0 && !self->is_stopped; left--) {
		thrift_read(&groups, &group);
		if (groups.bad)
			return fail(error, "the footer is damaged");
		if (!print_group(self, &group, error))
			return false;
		rows += (uint64_t)group.numbers[GROUP_ROWS];
	}
	if (!self->is_stopped && rows != (uint64_t)self->footer.file.numbers[FILE_ROWS])
		return fail(error, "the row groups do not have the rows that the footer counts");
	flush(self);
	return true;
}

static void
prepare_columns(struct printer *self, const struct reader *reader)
{
	struct footer *footer = &self->footer;

	self->cursors = ARENA_ZEROS(&footer->arena, struct cursor, footer->nleaves);
	self->keys = ARENA_ARRAY(&footer->arena, struct bytes, footer->nleaves);
	for (size_t i = 0; i < footer->nleaves; i++) {
		self->cursors[i] = (struct cursor){ .reader = reader,
			.leaf = &footer->leaves[i],
			.bytes_held = &self->bytes_held };
		buffer_add_byte(&self->lines, i == 0 ? '{' : ',');
		literal_add_string(&self->lines, &self->scratch, footer->leaves[i].name);
		buffer_add_byte(&self->lines, ':');
		self->keys[i] = arena_copy(&footer->arena, buffer_bytes(&self->lines));
		self->lines.size = 0;
	}
}

bool
print_parquet(const struct reader *reader, line_taker *take, void *context, struct error *error)
{
	struct printer self = { .take = take, .context = context };
	bool good = footer_read(&self.footer, reader, error);

	if (good) {
		prepare_columns(&self, reader);
		good = print_groups(&self, error);
		if (!good)
			error_locate(error, "%s", reader->name);
		for (size_t i = 0; i < self.footer.nleaves; i++)
			cursor_free(&self.cursors[i]);
	}
	arena_free(&self.footer.arena);
	arena_free(&self.scratch);
	buffer_free(&self.lines);
	return good;
}
