#include "stream/unpack.h"

#include "stream/directory.h"
#include "stream/member.h"

enum { MOST_LAYERS = 4, LONGEST_MAGIC = 16 };

static const char *
name_of_other_format(struct bytes start)
{
	const struct {
		struct bytes magic;
		const char *name;
	} formats[] = {
		{ BYTES("\xff\xfe"), "UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
		{ BYTES("\xfe\xff"), "UTF-16; convert it with iconv -f UTF-16 -t UTF-8" },
		{ BYTES("\xfd\x37zXZ\0"), "xz; pipe it in through xzcat" },
		{ BYTES("PK\x03\x04"), "a zip archive; pipe it in through unzip -p" },
		{ BYTES("\x04\x22\x4d\x18"), "lz4; pipe it in through lz4cat" },
		{ BYTES("7z\xbc\xaf"), "a 7z archive; pipe it in through 7z x -so" },
		{ BYTES("PAR1\x15"), "Parquet; pipe it in through colparquet --read" },
	};
	const char *text = start.data;

	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (bytes_starts(start, formats[i].magic))
			return formats[i].name;
	if (start.size >= 10 && memcmp(text, "BZh", 3) == 0 && memcmp(text + 4, "1AY&SY", 6) == 0)
		return "bzip2; pipe it in through bzcat";
	if (start.size >= 4 && text[0] != 0 && text[1] == 0 && text[2] != 0 && text[3] == 0)
		return "UTF-16; convert it with iconv -f UTF-16LE -t UTF-8";
	if (start.size >= 4 && text[0] == 0 && text[1] != 0 && text[2] == 0 && text[3] != 0)
		return "UTF-16; convert it with iconv -f UTF-16BE -t UTF-8";
	return nullptr;
}

static bool
is_zstd(struct bytes start)
{
	/* pzstd starts with a skippable frame. */
	return bytes_starts(start, BYTES("\x28\xb5\x2f\xfd")) ||
	    bytes_starts(start, BYTES("\x50\x2a\x4d\x18"));
}

/* No text starts with two of gzip's three bytes, so the third is damage, and must be refused. */
static bool
is_gzip(struct bytes start)
{
	const int matches = start.size < 3
	    ? 0
	    : (start.data[0] == '\x1f') + (start.data[1] == '\x8b') + (start.data[2] == '\x08');

	return matches >= 2 || bytes_starts(start, GZIP_MAGIC);
}

bool
reader_unpack(
    struct reader **reader, bool streams_wanted, enum content *content, struct error *error)
{
	struct bytes start;

	for (int layer = 0; layer <= MOST_LAYERS; layer++) {
		if (!reader_peek(*reader, (*reader)->position, LONGEST_MAGIC, &start, error))
			return false;
		if (streams_wanted && member_header_size(start) > 0) {
			*content = CONTENT_STREAM;
			return true;
		}
		/* Even the first byte alone is gzip that was cut short, and no text. */
		if (is_gzip(start) || bytes_is(start, "\x1f")) {
			*reader = reader_gunzip(*reader);
		} else if (is_zstd(start)) {
			*reader = reader_unzstd(*reader);
		} else {
			const char *other = name_of_other_format(start);
			const bool is_record = bytes_starts(start, RECORD_MAGIC) ||
			    (start.size > 0 && bytes_starts(RECORD_MAGIC, start));

			*content = is_record ? CONTENT_INFLATED_STREAM : CONTENT_TEXT;
			return other == nullptr || fail(error, "%s: is %s", (*reader)->name, other);
		}
	}
	return fail(
	    error, "%s: is compressed more than %d times over", (*reader)->name, MOST_LAYERS);
}
