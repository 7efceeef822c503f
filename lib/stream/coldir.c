#include "stream/coldir.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/hash.h"
#include "base/outfile.h"
#include "stream/reader.h"

#define TITLE "logcol columns "
#define WHOLE TITLE "1"
#define REPLACING WHOLE " replacing"

enum { LONGEST_STEM = NAME_MAX - (sizeof(COLDIR_DICTIONARY) - 1), KEPT_OF_LONG_STEM = 200 };

static void
shorten(struct buffer *stem)
{
	const uint64_t hash = hash_stable(buffer_bytes(stem));

	/* Some file systems refuse half a character. */
	for (stem->size = KEPT_OF_LONG_STEM;
	    stem->size > 0 && (stem->data[stem->size] & 0xc0) == 0x80;)
		stem->size--;
	buffer_printf(stem, "%s%016" PRIx64, COLDIR_CUT, hash);
}

char *
coldir_file_name(const char *column, const char *ending)
{
	struct buffer name = { 0 };

	for (const char *at = column; *at != '\0'; at++) {
		/* A dot may neither hide the file nor start an ending that means something. */
		const bool odd_dot = *at == '.' &&
		    (at == column || strcmp(at, ".id") == 0 || strcmp(at, ".dict") == 0 ||
			strcmp(at, ".log") == 0);

		if (odd_dot || *at == '/' || *at == '%' || (uint8_t)*at < ' ')
			buffer_printf(&name, "%%%02X", (uint8_t)*at);
		else
			buffer_add_byte(&name, *at);
	}
	if (name.size > LONGEST_STEM)
		shorten(&name);
	buffer_printf(&name, "%s", ending);
	return name.data;
}

char *
coldir_column_name(struct bytes stem)
{
	char *name = memory_string(stem), *to = name;

	for (size_t at = 0; at < stem.size; at++) {
		const int byte =
		    stem.data[at] == '%' ? hex_byte_value(bytes_after(stem, at + 1)) : -1;

		*to++ = (char)(byte > '\n' ? byte : stem.data[at]);
		at += byte > '\n' ? 2 : 0;
	}
	*to = '\0';
	return name;
}

int
coldir_lock(const char *directory, bool to_write, struct error *error)
{
	const int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0)
		error_format(error, 1, "%s: %s", directory, strerror(errno));
	else /* NFS cannot lock a directory; there the list still shows a replacement under way. */
		flock(fd, to_write ? LOCK_EX : LOCK_SH);
	return fd;
}

static bool
parse_list(struct bytes text, struct listing *files, bool *replacing, struct error *error)
{
	const struct bytes title = bytes_cut(&text, '\n');

	*replacing = bytes_is(title, REPLACING);
	if (!bytes_starts(title, BYTES(TITLE)))
		return fail(error, "is no list of columns");
	if (!*replacing && !bytes_is(title, WHOLE))
		return fail(error, "is of '%.*s', and this logcol reads '" WHOLE "'; upgrade it",
		    BYTES_SHOWN(title));
	while (text.size > 0) {
		const struct bytes name = bytes_cut(&text, '\n');

		/* These files get removed, so none may lie elsewhere. */
		if (bytes_has(name, '/') || bytes_has(name, '\0') ||
		    !bytes_ends(name, BYTES(COLDIR_VALUES)))
			return fail(error, "is damaged: it names '%.*s'", BYTES_SHOWN(name));
		listing_add(files, name);
	}
	return true;
}

bool
coldir_read_list(const char *directory, struct listing *files, bool *replacing, struct error *error)
{
	char *path = path_join(directory, COLDIR_LIST);
	bool good = true;
	struct bytes text;

	*replacing = false;
	if (access(path, F_OK) == 0) {
		struct reader *reader = reader_open(path, error);

		good = reader != nullptr && reader_peek(reader, 0, 4 * MIB, &text, error);
		if (good && !parse_list(text, files, replacing, error)) {
			error_locate(error, "%s", path);
			good = false;
		}
		reader_close(reader);
	}
	free(path);
	return good;
}

bool
coldir_read_whole_list(const char *path, struct listing *ours, struct error *error)
{
	bool replacing;

	return coldir_read_list(path, ours, &replacing, error) &&
	    (!replacing ||
		fail(error, "%s: a run was stopped while it replaced these columns; run it again",
		    path));
}

void
coldir_write_list(const char *directory, const struct listing *files, bool replacing)
{
	char *path = path_join(directory, COLDIR_LIST);
	struct outfile *file = outfile_open(path);
	struct buffer text = { 0 };

	buffer_add_line(&text, bytes_of(replacing ? REPLACING : WHOLE));
	for (size_t i = 0; i < files->count; i++)
		buffer_add_line(&text, bytes_of(files->names[i]));
	outfile_write(file, buffer_bytes(&text));
	outfile_commit(file);
	buffer_free(&text);
	free(path);
}
