#include "stream/dictfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/outfile.h"
#include "stream/directory.h"
#include "stream/encode.h"
#include "stream/lines.h"
#include "stream/unpack.h"

#define VALUE_COLUMN "value"

/*
 * While an append is under way, a symbolic link beside the file reads "OLD NEW": the sizes before
 * and after. That tells an append that was killed, whose ids nobody has seen and which is undone,
 * from a file that was cut short, which is refused.
 */
struct dictfile {
	char *path, *undo_path;
	int fd;
	bool to_extend;
	struct dict dict;
	struct arena copies;
	uint64_t size_read;
	bool crlf; /* someone else wrote it, with those line ends */
	bool line_open; /* its last line has no newline */
};

static bool
refuse(const struct dictfile *file, struct error *error)
{
	return fail(error, "%s: %s", file->path, strerror(errno));
}

static bool
add_lines(struct dictfile *file, struct bytes text, struct error *error)
{
	if (file->line_open && text.size > 0)
		bytes_cut(&text, '\n');
	while (text.size > 0) {
		const uint32_t line_number = file->dict.count;
		struct bytes line = bytes_cut(&text, '\n');

		if (line_number == 0 && file->size_read == 0) {
			file->crlf = bytes_ends(line, BYTES("\r"));
			if (bytes_starts(line, BYTE_ORDER_MARK))
				line = bytes_after(line, BYTE_ORDER_MARK.size);
		}
		line.size -= file->crlf && bytes_ends(line, BYTES("\r"));
		const uint32_t id = dict_intern(&file->dict, line);
		if (id != line_number)
			return fail(error, "%s: line %u repeats line %u, so this is no dictionary",
			    file->path, line_number + 1, id + 1);
	}
	return true;
}

static bool
read_up_to(struct dictfile *file, uint64_t size, struct error *error)
{
	struct reader *packed = reader_adopt(fcntl(file->fd, F_DUPFD_CLOEXEC, 3), file->path);
	struct buffer text = { 0 };
	struct bytes start;

	packed->position = file->size_read;
	packed->size = size;
	bool good = reader_peek(packed, packed->position, MEMBER_MAGIC_BYTES, &start, error) &&
	    (bytes_starts(start, GZIP_MAGIC) ||
		fail(error, "%s: is not gzip, so it is no dictionary", file->path));
	/* What we wrote is exact; only other people's files have marks and line ends to shed. */
	if (good && member_header_size(start) > 0)
		file->size_read = size;
	struct line_reader lines = { .reader = reader_gunzip(packed), .escaped = true };
	while (good && !lines.ended) {
		text.size = 0;
		good = lines_read(&lines, &text, MIB, BLOCK_ROWS, error);
		if (good && bytes_starts(buffer_bytes(&text), RECORD_MAGIC))
			good = fail(
			    error, "%s: holds several columns, so it is no dictionary", file->path);
		good = good && add_lines(file, buffer_bytes(&text), error);
		if (text.size > 0)
			file->line_open = text.data[text.size - 1] != '\n';
	}
	file->size_read = size;
	buffer_free(&text);
	reader_close(lines.reader);
	return good;
}

static uint64_t
size_without_torn_append(const struct dictfile *file, uint64_t size)
{
	char sizes[64] = "", *rest;

	if (readlink(file->undo_path, sizes, sizeof(sizes) - 1) < 0)
		return size;
	const uint64_t before = strtoull(sizes, &rest, 10), after = strtoull(rest, nullptr, 10);
	return size >= before && size < after ? before : size;
}

/* Leaves the file locked, also on failure. */
static bool
lock_and_catch_up(struct dictfile *file, struct error *error)
{
	struct stat status;

	if (flock(file->fd, file->to_extend ? LOCK_EX : LOCK_SH) != 0 ||
	    fstat(file->fd, &status) != 0)
		return refuse(file, error);
	if (!S_ISREG(status.st_mode))
		return fail(error, "%s: a dictionary must be a regular file", file->path);
	const uint64_t size = size_without_torn_append(file, (uint64_t)status.st_size);
	if (size < file->size_read)
		return fail(error, "%s: was cut short while it was in use", file->path);
	if (file->to_extend) {
		if (size < (uint64_t)status.st_size && ftruncate(file->fd, (off_t)size) != 0)
			return refuse(file, error);
		unlink(file->undo_path);
	}
	return size == file->size_read || read_up_to(file, size, error);
}

static bool
unlock(const struct dictfile *file, bool result)
{
	flock(file->fd, LOCK_UN);
	return result;
}

static bool
write_durably(struct dictfile *file, struct bytes data, struct error *error)
{
	char *sizes =
	    memory_printf("%" PRIu64 " %" PRIu64, file->size_read, file->size_read + data.size);
	/* Without links, a torn append is refused like any damage. */
	const bool linked = symlink(sizes, file->undo_path) == 0;
	const bool written =
	    (write_fully(file->fd, data) && fdatasync(file->fd) == 0) || refuse(file, error);

	free(sizes);
	if ((written || ftruncate(file->fd, (off_t)file->size_read) == 0) && linked)
		unlink(file->undo_path);
	if (written && file->size_read == 0)
		sync_parent_directory(file->path);
	file->size_read += data.size;
	return written;
}

/* Each append is a whole stream, so the file is one too. All others wait, hence the low level. */
static bool
append(struct dictfile *file, struct block *block, const struct column *added, struct error *error)
{
	const struct column newline = { .name = added->name,
		.values = values_constant(&block->arena, BYTES(""), 1) };
	struct buffer stream = { 0 };

	member_add_start(&stream);
	if (file->line_open)
		encode_lines(&stream, block, &newline, 1, LEVEL_FOR_PIPES);
	encode_lines(&stream, block, added, added->values.count, LEVEL_FOR_PIPES);
	encode_end(&stream, (uint64_t)added->values.count + file->line_open, false);
	file->line_open = false;
	const bool written = write_durably(file, buffer_bytes(&stream), error);
	buffer_free(&stream);
	return written;
}

struct dictfile *
dictfile_open(const char *path, bool to_extend, struct error *error)
{
	struct dictfile *file = NEW(struct dictfile);

	file->path = memory_string(bytes_of(path));
	file->to_extend = to_extend;
	file->dict.copies = &file->copies;
	file->fd =
	    open(path, O_CLOEXEC | (to_extend ? O_RDWR | O_CREAT | O_APPEND : O_RDONLY), 0666);
	/* All who share the file must find the same link, by whatever name they came. */
	char *real = file->fd >= 0 ? realpath(path, nullptr) : nullptr;
	if (real != nullptr) {
		const char *name = strrchr(real, '/') + 1;

		file->undo_path = memory_printf("%.*s.%s.undo", (int)(name - real), real, name);
	}
	const bool good =
	    real != nullptr ? unlock(file, lock_and_catch_up(file, error)) : refuse(file, error);
	free(real);
	if (good)
		return file;
	dictfile_close(file);
	return nullptr;
}

void
dictfile_close(struct dictfile *file)
{
	if (file->fd >= 0)
		close(file->fd);
	dict_free(&file->dict);
	arena_free(&file->copies);
	free(file->path);
	free(file->undo_path);
	free(file);
}

const struct dict *
dictfile_values(const struct dictfile *file)
{
	return &file->dict;
}

void
ids_from_values(struct dict *dict, struct block *block, struct column *column)
{
	struct values *values = &column->values;
	uint32_t *ids = ARENA_ARRAY(&block->arena, uint32_t, values->count);
	int64_t *numbers = ARENA_ARRAY(&block->arena, int64_t, values->count);

	dict_intern_all(dict, values_texts(&block->arena, values), values->count, ids);
	for (uint32_t i = 0; i < values->count; i++)
		numbers[i] = ids[i];
	*values = (struct values){ .form = FORM_NUMBER,
		.distinct = values->distinct,
		.count = values->count,
		.numbers = numbers,
		.codes = values->codes };
	column->id_of = column->type != TYPE_ID ? column->type : TYPE_FOREIGN;
	column->type = TYPE_ID;
	column->summary = (struct summary){ 0 };
}

struct column *
dictionary_column(const struct dict *dict, uint32_t known, struct block *block)
{
	struct column *added = column_new(block, VALUE_COLUMN, TYPE_FOREIGN);
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, dict->count - known);
	for (uint32_t id = known; id < dict->count; id++)
		texts[id - known] = dict->values[id];
	added->values = (struct values){ .count = dict->count - known, .texts = texts };
	return added;
}

bool
dictfile_encode(
    struct dictfile *file, struct block *block, struct column *column, struct error *error)
{
	if (column->type == TYPE_ID)
		return fail_misuse(
		    error, "column '%s' holds ids already; --decode turns them back", column->name);
	if (!lock_and_catch_up(file, error))
		return unlock(file, false);
	const uint32_t known = file->dict.count;
	ids_from_values(&file->dict, block, column);
	const struct column *added = dictionary_column(&file->dict, known, block);
	return unlock(file, added->values.count == 0 || append(file, block, added, error));
}

bool
dictfile_make_whole(struct dictfile *file, struct error *error)
{
	struct block *block = block_new();
	const bool good = file->size_read > 0 ||
	    unlock(file,
		lock_and_catch_up(file, error) &&
		    append(file, block, column_new(block, VALUE_COLUMN, TYPE_FOREIGN), error));

	block_free(block);
	return good;
}

bool
dictfile_decode(struct dictfile *file, struct block *block, struct column *column, bool may_reread,
    struct error *error)
{
	const struct values *ids = &column->values;
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, ids->count);
	char scratch[VALUE_MOST_BYTES];
	struct decimal id;

	for (uint32_t i = 0; i < ids->count; i++) {
		const bool is_id = value_number(ids, i, &id) && id.scale == 0 && id.units >= 0;

		if (is_id && id.units >= file->dict.count && may_reread &&
		    !unlock(file, lock_and_catch_up(file, error)))
			return false;
		if (is_id && id.units < file->dict.count) {
			texts[i] = file->dict.values[(size_t)id.units];
		} else if (value_is_missing(ids, i)) {
			texts[i] = BYTES("");
		} else if (bytes_is(value_text(ids, i, scratch), OTHER_KEY)) {
			texts[i] = BYTES(OTHER_KEY);
		} else {
			const struct bytes text = value_text(ids, i, scratch);

			error_format(error, 1, "'%.*s' is no id in %s, which has %u lines",
			    BYTES_SHOWN(text), file->path, file->dict.count);
			block_locate_value(block, ids, i, error);
			return false;
		}
	}
	column->values = values_mapped(ids, texts);
	column->type = column->id_of;
	column->id_of = TYPE_FOREIGN;
	column->summary = (struct summary){ 0 };
	return true;
}
