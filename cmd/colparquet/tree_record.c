#include "tree_record.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <unistd.h>

#include "base/listing.h"
#include "stream/reader.h"

#define RECORD_NAME ".colparquet"
#define RECORD_MAGIC "logcol tree "
#define RECORD_START BYTES(RECORD_MAGIC "1\n")

enum { RECORD_MOST_BYTES = BLOCK_MOST_COLUMNS * 2 * COLUMN_NAME_MOST_BYTES };

bool
path_is_tree(const char *directory)
{
	char *path = path_join(directory, RECORD_NAME);
	const bool exists = path_is_file(path);

	free(path);
	return exists;
}

static void
load(const struct tree *tree, struct buffer *text)
{
	char *path = path_join(tree->path, RECORD_NAME);
	struct error error;
	struct bytes all;
	struct reader *reader = reader_open(path, &error);

	if (reader == nullptr ||
	    !reader_peek(reader, 0, MIN(reader->size, RECORD_MOST_BYTES), &all, &error))
		fatal_error(&error);
	buffer_add(text, all);
	reader_close(reader);
	free(path);
}

void
tree_record_read(struct tree *tree)
{
	struct buffer text = { 0 };
	struct error error;

	load(tree, &text);
	struct wire wire = { .rest = buffer_bytes(&text) };
	if (bytes_starts(wire.rest, BYTES(RECORD_MAGIC)) && !bytes_starts(wire.rest, RECORD_START))
		fatal("%s: is a tree of a later version than this logcol reads; upgrade it",
		    tree->path);
	wire.bad |= !bytes_equal(wire_take(&wire, RECORD_START.size), RECORD_START);
	const uint32_t checksum = wire_u32(&wire);
	wire.bad |= checksum != libdeflate_crc32(0, wire.rest.data, wire.rest.size);
	tree->period = (enum period)wire_count(&wire, PERIOD_COUNT - 1);
	tree->selection = wire_varint(&wire);
	while (wire.rest.size > 0 && !wire.bad) {
		char *name = memory_string(wire_string(&wire));
		struct evidence evidence = { .kinds = wire_byte(&wire) };

		evidence.whole_digits = wire_byte(&wire);
		evidence.scale = wire_byte(&wire);
		wire.bad |= !table_add(&tree->table, name, evidence, &error);
		free(name);
	}
	if (wire.bad)
		fatal("%s/" RECORD_NAME ": is damaged; remove the tree, and write it again",
		    tree->path);
	buffer_free(&text);
}

/* Under the lock one temporary name will do, and what a kill leaves of it is written over. */
static void
replace(const struct tree *tree, struct bytes text)
{
	char *path = path_join(tree->path, RECORD_NAME), *draft = memory_printf("%s.new", path);
	const int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

	if (fd < 0 || !write_fully(fd, text) || fdatasync(fd) != 0 || close(fd) != 0 ||
	    rename(draft, path) != 0)
		fatal("%s: %s", draft, strerror(errno));
	sync_parent_directory(path);
	free(draft);
	free(path);
}

void
tree_record_write(const struct tree *tree)
{
	const size_t start = RECORD_START.size + 4;
	struct buffer text = { 0 }, old = { 0 };

	buffer_add(&text, RECORD_START);
	wire_add_u32(&text, 0);
	wire_add_varint(&text, tree->period);
	wire_add_varint(&text, tree->selection);
	for (size_t i = 0; i < tree->table.columns.count; i++) {
		const struct evidence *evidence = &tree->table.fields[i].evidence;

		wire_add_string(&text, bytes_of(tree->table.columns.columns[i].name));
		buffer_add_byte(&text, evidence->kinds);
		buffer_add_byte(&text, evidence->whole_digits);
		buffer_add_byte(&text, evidence->scale);
	}
	store_u32(text.data + start - 4, libdeflate_crc32(0, text.data + start, text.size - start));
	if (tree->has_record)
		load(tree, &old);
	if (!bytes_equal(buffer_bytes(&old), buffer_bytes(&text)))
		replace(tree, buffer_bytes(&text));
	buffer_free(&text);
	buffer_free(&old);
}
