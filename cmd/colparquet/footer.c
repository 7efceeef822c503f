#include "footer.h"

#include <inttypes.h>

#include "block/block.h"

enum { TRAILER_BYTES = 8, UUID_BYTES = 16 };

bool
refuse_by_name(struct error *error, const char *what, const char *names, int64_t place)
{
	struct bytes rest = bytes_of(names);

	for (int64_t i = 0; rest.size > 0; i++) {
		const struct bytes name = bytes_cut(&rest, ' ');

		if (i == place)
			return fail(error, "the %s %.*s is not supported", what, BYTES_SHOWN(name));
	}
	return fail(error, "the %s number %" PRId64 " is not supported", what, place);
}

static bool
read_converted(struct leaf *leaf, const struct record *element, struct error *error)
{
	/* By number: string, enum, decimal, date, time, timestamp, unsigned and signed integer. */
	static const struct {
		uint8_t logical, scale;
		bool is_unsigned;
	} meanings[] = { [0] = { LOGICAL_STRING, 0, false },
		[4] = { LOGICAL_ENUM, 0, false },
		{ LOGICAL_DECIMAL, 0, false },
		{ LOGICAL_DATE, 0, false },
		{ LOGICAL_TIME, 3, false },
		{ LOGICAL_TIME, 6, false },
		{ LOGICAL_TIMESTAMP, 3, false },
		{ LOGICAL_TIMESTAMP, 6, false },
		{ LOGICAL_INTEGER, 0, true },
		{ LOGICAL_INTEGER, 0, true },
		{ LOGICAL_INTEGER, 0, true },
		{ LOGICAL_INTEGER, 0, true },
		{ LOGICAL_INTEGER, 0, false },
		{ LOGICAL_INTEGER, 0, false },
		{ LOGICAL_INTEGER, 0, false },
		{ LOGICAL_INTEGER, 0, false },
		{ LOGICAL_JSON, 0, false },
		{ LOGICAL_BSON, 0, false },
		{ LOGICAL_INTERVAL, 0, false } };
	const uint64_t converted = (uint64_t)element->numbers[ELEMENT_CONVERTED];

	if (converted >= COUNT_OF(meanings) || meanings[converted].logical == LOGICAL_NONE)
		return refuse_by_name(
		    error, "type", "UTF8 MAP MAP_KEY_VALUE LIST", (int64_t)converted);
	leaf->logical = meanings[converted].logical;
	leaf->scale = leaf->logical == LOGICAL_DECIMAL ? (int32_t)element->numbers[ELEMENT_SCALE]
						       : meanings[converted].scale;
	leaf->is_unsigned = meanings[converted].is_unsigned;
	leaf->is_utc = true;
	return true;
}

static void
read_logical(struct leaf *leaf, const struct record *element)
{
	struct record choice, details, unit;

	thrift_read_field(element, ELEMENT_LOGICAL, &choice);
	leaf->logical = (enum logical)record_choice(&choice);
	thrift_read_field(&choice, (int)leaf->logical, &details);
	thrift_read_field(&details, TIME_UNIT, &unit);
	leaf->scale = leaf->logical == LOGICAL_DECIMAL ? (int32_t)details.numbers[DECIMAL_SCALE]
						       : 3 * record_choice(&unit);
	leaf->is_utc = details.numbers[TIME_IS_UTC] != 0;
	leaf->is_unsigned =
	    leaf->logical == LOGICAL_INTEGER && details.numbers[INTEGER_IS_SIGNED] == 0;
}

static bool
check_annotation(const struct leaf *leaf, struct error *error)
{
	const bool is_integer =
	    leaf->physical == PHYSICAL_INT32 || leaf->physical == PHYSICAL_INT64;
	const bool is_string = leaf->physical >= PHYSICAL_BYTES;
	bool suits = true;

	switch (leaf->logical) {
	case LOGICAL_NONE:
	case LOGICAL_NULL:
		break;
	case LOGICAL_STRING:
	case LOGICAL_ENUM:
	case LOGICAL_JSON:
		suits = is_string;
		break;
	case LOGICAL_DECIMAL:
		if (leaf->scale > DECIMAL_MOST_DIGITS)
			return fail(error, "a DECIMAL of more than %d digits is not supported",
			    DECIMAL_MOST_DIGITS);
		suits = (is_integer || is_string) && leaf->scale >= 0;
		break;
	case LOGICAL_TIME:
	case LOGICAL_TIMESTAMP:
		suits = is_integer && leaf->scale > 0 && leaf->scale <= INSTANT_MOST_DIGITS;
		break;
	case LOGICAL_DATE:
	case LOGICAL_INTEGER:
		suits = is_integer;
		break;
	case LOGICAL_UUID:
		suits = leaf->width == UUID_BYTES;
		break;
	default:
		return refuse_by_name(error, "type",
		    "- STRING MAP LIST ENUM DECIMAL DATE TIME TIMESTAMP INTERVAL INTEGER UNKNOWN "
		    "JSON BSON UUID FLOAT16 VARIANT GEOMETRY GEOGRAPHY",
		    leaf->logical);
	}
	return suits || fail(error, "its annotation does not suit its type");
}

static bool
read_leaf(struct leaf *leaf, const struct record *element, struct error *error)
{
	static const uint8_t widths[PHYSICAL_COUNT] = { 0, 4, 8, 12, 4, 8, 0, 0 };
	const uint64_t physical = (uint64_t)element->numbers[ELEMENT_TYPE];
	const int64_t length = element->numbers[ELEMENT_LENGTH];

	*leaf = (struct leaf){ .name = element->spans[ELEMENT_NAME],
		.is_optional = element->numbers[ELEMENT_REPETITION] == REPETITION_OPTIONAL };
	if (!record_has(element, ELEMENT_TYPE) || element->numbers[ELEMENT_CHILDREN] != 0 ||
	    element->numbers[ELEMENT_REPETITION] > REPETITION_OPTIONAL)
		return fail(error, "is nested (a list, map or struct); only flat Parquet is read");
	if (leaf->name.size > COLUMN_NAME_MOST_BYTES)
		return fail(error, "its name has more than %d bytes", COLUMN_NAME_MOST_BYTES);
	if (physical >= PHYSICAL_COUNT)
		return refuse_by_name(error, "physical type", "", (int64_t)physical);
	if (physical == PHYSICAL_FIXED && (length < 1 || length > INT32_MAX))
		return fail(error, "has a fixed length of %" PRId64, length);
	leaf->physical = (enum physical)physical;
	leaf->width = physical == PHYSICAL_FIXED ? (uint32_t)length : widths[physical];
	if (record_has(element, ELEMENT_LOGICAL))
		read_logical(leaf, element);
	else if (record_has(element, ELEMENT_CONVERTED) && !read_converted(leaf, element, error))
		return false;
	return check_annotation(leaf, error);
}

static bool
read_schema(struct footer *footer, struct error *error)
{
	struct record element;
	uint32_t count;
	struct wire list = thrift_read_list(&footer->file, FILE_SCHEMA, &count);

	if (count > 1 + BLOCK_MOST_COLUMNS)
		return fail(error, "has more than %d columns", BLOCK_MOST_COLUMNS);
	footer->leaves = ARENA_ARRAY(&footer->arena, struct leaf, count);
	thrift_read(&list, &element);
	for (; footer->nleaves + 1 < count; footer->nleaves++) {
		thrift_read(&list, &element);
		if (list.bad)
			break;
		if (!read_leaf(&footer->leaves[footer->nleaves], &element, error)) {
			error_locate(
			    error, "column '%.*s'", BYTES_SHOWN(element.spans[ELEMENT_NAME]));
			return false;
		}
	}
	return (count > 0 && !list.bad) || fail(error, "the schema is damaged");
}

static bool
parse(struct footer *footer, struct bytes text, struct error *error)
{
	struct wire wire = { .rest = text };

	thrift_read(&wire, &footer->file);
	if (wire.bad || !record_has(&footer->file, FILE_GROUPS))
		return fail(error, "the footer is damaged");
	if (record_has(&footer->file, FILE_ENCRYPTION))
		return fail(error, "encrypted Parquet is not supported");
	return read_schema(footer, error);
}

bool
footer_read(struct footer *footer, const struct reader *reader, struct error *error)
{
	char start[4] = { 0 }, trailer[TRAILER_BYTES] = { 0 };
	const uint64_t size = reader->size, least = sizeof(start) + sizeof(trailer);

	if (!reader_read_at(reader, 0, start, MIN(size, sizeof(start)), error) ||
	    (size >= least &&
		!reader_read_at(reader, size - sizeof(trailer), trailer, sizeof(trailer), error)))
		return false;
	if (memcmp(start, "PARE", 4) == 0)
		return fail(error, "%s: encrypted Parquet is not supported", reader->name);
	if (memcmp(start, PARQUET_MAGIC.data, 4) != 0)
		return fail(error, "%s: is not Parquet%s", reader->name,
		    start[0] == '\x1f' ? ", but gzip" : "");
	const uint32_t length = load_u32(trailer);
	if (memcmp(trailer + 4, start, 4) != 0 || length > size - least)
		return fail(error, "%s: has no Parquet footer: it is truncated", reader->name);
	if (length > FOOTER_MOST_BYTES)
		return fail(error, "%s: the footer has more than %d MiB", reader->name,
		    FOOTER_MOST_BYTES >> 20);
	char *text = arena_alloc(&footer->arena, length, 1);
	if (!reader_read_at(reader, size - sizeof(trailer) - length, text, length, error))
		return false;
	if (parse(footer, (struct bytes){ text, length }, error))
		return true;
	error_locate(error, "%s", reader->name);
	return false;
}

struct bytes
footer_value(const struct footer *footer, const char *key)
{
	struct record pair;
	uint32_t left;

	for (struct wire list = thrift_read_list(&footer->file, FILE_PAIRS, &left);
	    left > 0 && !list.bad; left--) {
		thrift_read(&list, &pair);
		if (bytes_is(pair.spans[PAIR_KEY], key))
			return pair.spans[PAIR_VALUE];
	}
	return BYTES("");
}
