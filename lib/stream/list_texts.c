/* Lists of texts. No text form holds a newline, so that ends each. */
#include "base/sort.h"
#include "base/wire.h"
#include "stream/fields.h"
#include "stream/lists.h"
#include "stream/member.h"
#include "stream/tokens.h"

enum { AHEAD = 16 }; /* texts by which fetching runs ahead of use */

static void
encode_lines(struct buffer *out, struct arena *arena, const struct values *values)
{
	for (size_t i = 0; i < values->count; i++)
		buffer_add_line(out, values->texts[i]);
}

static bool
decode_lines(struct arena *arena, struct bytes data, struct values *values)
{
	struct fields lines;

	if (!fields_split_lines(arena, data, values->count, &lines))
		return false;
	values->texts = fields_to_values(arena, &lines, nullptr, values->count, TYPE_TEXT).texts;
	return true;
}

/* Ranks in the list's own order; then, in sorted order, prefix sizes and the rest of each text. */
static void
encode_sorted(struct buffer *out, struct arena *arena, const struct values *values)
{
	const uint32_t count = values->count;
	uint32_t *order = ARENA_ARRAY(arena, uint32_t, count);
	uint64_t *ranks = ARENA_ARRAY(arena, uint64_t, count);
	struct buffer prefixes = { 0 }, head = { 0 };
	const size_t start = out->size;
	struct token_writer writer = tokens_begin(&prefixes, count, VARINT_MOST_BYTES);
	struct bytes previous = BYTES("");

	sort_texts(values->texts, count, order);
	for (uint32_t rank = 0; rank < count; rank++) {
		const struct bytes text = values->texts[order[rank]];
		const size_t prefix = bytes_shared_prefix(previous, text);

		if (rank + 2 * AHEAD < count) {
			__builtin_prefetch(&values->texts[order[rank + 2 * AHEAD]]);
			prefetch_text(values->texts[order[rank + AHEAD]]);
		}
		ranks[order[rank]] = rank;
		token_put(&writer, prefix);
		buffer_add_line(out, bytes_after(text, prefix));
		previous = text;
	}
	buffer_keep(&prefixes, (char *)writer.further);
	planes_write(&head, ranks, count, planes_width(count));
	wire_add_string(&head, buffer_bytes(&prefixes));
	buffer_insert(out, start, buffer_bytes(&head));
	buffer_free(&prefixes);
	buffer_free(&head);
}

static constexpr unsigned PIECE = 16;

/* Most texts are short, and both sides have room for whole pieces. */
static inline void
copy_pieces(char *to, const char *from, size_t size)
{
	for (size_t done = 0; done < size; done += PIECE)
		memcpy(to + done, from + done, PIECE);
}

/* By rank: each text's size. False if a prefix is longer than the text before it. */
static bool
measure_sorted(const uint64_t *prefixes, const struct fields *rests, uint32_t *sizes,
    uint64_t *total, uint32_t *longest)
{
	uint64_t size = 0;

	for (uint32_t rank = 0; rank < rests->count; rank++) {
		if (prefixes[rank] > size)
			return false;
		size = prefixes[rank] + field_at(rests, rank).size;
		sizes[rank] = (uint32_t)size;
		*total += roundup(size, (uint64_t)PIECE);
		*longest = MAX(*longest, sizes[rank]);
	}
	return *total <= MEMBER_MOST_CONTENT;
}

/* The texts are laid out in the list's order, which is the order in which they will be read. */
static bool
unsort(struct arena *arena, struct arena *scratch, struct bytes data, struct values *values,
    const bool *needed)
{
	const uint32_t count = values->count;
	struct wire wire = { .rest = data };
	const struct bytes planes = wire_take(&wire, (size_t)count * planes_width(count));
	const struct bytes tokens = wire_string(&wire);
	uint64_t *prefixes = ARENA_ARRAY(scratch, uint64_t, count),
		 *ranks = ARENA_ARRAY(scratch, uint64_t, count), total = 0;
	uint32_t *sizes = ARENA_ARRAY(scratch, uint32_t, count),
		 *offsets = ARENA_ZEROS(scratch, uint32_t, count), longest = 0;
	struct fields rests;

	if (wire.bad || !tokens_read_wide(tokens, count, prefixes) ||
	    !fields_split_lines(scratch, wire.rest, count, &rests) ||
	    !measure_sorted(prefixes, &rests, sizes, &total, &longest))
		return false;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, count);
	uint32_t end = PIECE;
	planes_read(planes.data, ranks, count, planes_width(count));
	for (uint32_t i = 0; i < count; i++) {
		if (needed != nullptr && !needed[i])
			continue;
		if (ranks[i] >= count || offsets[ranks[i]] != 0)
			return false;
		offsets[ranks[i]] = end;
		end += roundup(sizes[ranks[i]], PIECE);
	}
	char *all = arena_alloc(arena, end, 1), *latest = arena_alloc(scratch, longest, 1);
	for (uint32_t i = 0; i < count; i++)
		texts[i] = needed != nullptr && !needed[i]
		    ? BYTES("")
		    : (struct bytes){ all + offsets[ranks[i]], sizes[ranks[i]] };
	for (uint32_t rank = 0; rank < count; rank++) {
		const struct bytes rest = field_at(&rests, rank);

		if (rank + AHEAD < count && offsets[rank + AHEAD] != 0)
			prefetch_text(
			    (struct bytes){ all + offsets[rank + AHEAD], sizes[rank + AHEAD] });
		copy_pieces(latest + prefixes[rank], rest.data, rest.size);
		if (offsets[rank] != 0)
			copy_pieces(all + offsets[rank], latest, sizes[rank]);
	}
	values->texts = texts;
	return true;
}

static bool
decode_some_sorted(
    struct arena *arena, struct bytes data, struct values *values, const bool *needed)
{
	struct arena scratch = { 0 };
	const bool good = unsort(arena, &scratch, data, values, needed);

	arena_free(&scratch);
	return good;
}

static bool
decode_sorted(struct arena *arena, struct bytes data, struct values *values)
{
	return decode_some_sorted(arena, data, values, nullptr);
}

/* The four bytes with the first lowest, or 0. */
static uint32_t
parse_address(struct bytes text)
{
	uint32_t address = 0;
	size_t at = 0;

	for (unsigned part = 0; part < 4; part++, at++) {
		const size_t start = at;
		uint32_t number = 0;

		for (; at < text.size && at < start + 3 && is_digit(text.data[at]); at++)
			number = number * 10 + (uint32_t)(text.data[at] - '0');
		if (at == start || number > 255 || (at > start + 1 && text.data[start] == '0') ||
		    (part < 3 ? at == text.size || text.data[at] != '.' : at != text.size))
			return 0;
		address |= number << 8 * part;
	}
	return address;
}

bool
list_is_address(struct bytes text)
{
	return parse_address(text) != 0;
}

/* Four bytes for each; where they are zero, the value is the next of the lines that follow. */
static void
encode_addresses(struct buffer *out, struct arena *arena, const struct values *values)
{
	const size_t start = out->size;

	buffer_keep(
	    out, buffer_reserve(out, (size_t)4 * values->count) + (size_t)4 * values->count);
	for (size_t i = 0; i < values->count; i++) {
		const uint32_t address = parse_address(values->texts[i]);

		store_u32(out->data + start + 4 * i, address);
		if (address == 0)
			buffer_add_line(out, values->texts[i]);
	}
}

static bool
decode_addresses(struct arena *arena, struct bytes data, struct values *values)
{
	struct wire wire = { .rest = data };
	const uint8_t *parts = (const uint8_t *)wire_take(&wire, (size_t)4 * values->count).data;
	struct bytes *texts = ARENA_ARRAY(arena, struct bytes, values->count);
	char *to = arena_alloc(arena, values->count, sizeof("255.255.255.255")), spelled[256][4];
	uint8_t sizes[256];

	for (unsigned part = 0; part < 256; part++) {
		char *end = decimal_format_unsigned(memset(spelled[part], '.', 4), part);

		sizes[part] = (uint8_t)(end + 1 - spelled[part]);
	}
	for (size_t i = 0; i < values->count && !wire.bad; i++, parts += 4) {
		const char *start = to;

		if (load_u32(parts) == 0) {
			wire.bad = wire.rest.size == 0;
			texts[i] = bytes_cut(&wire.rest, '\n');
			continue;
		}
		for (size_t part = 0; part < 4; part++)
			to = (char *)memcpy(to, spelled[parts[part]], 4) + sizes[parts[part]];
		texts[i] = bytes_between(start, to - 1);
	}
	values->texts = texts;
	return !wire.bad && wire.rest.size == 0;
}

const struct list_codec list_lines = { true, true, encode_lines, decode_lines, nullptr };
const struct list_codec list_sorted = { true, false, encode_sorted, decode_sorted,
	decode_some_sorted };
const struct list_codec list_addresses = { true, true, encode_addresses, decode_addresses,
	nullptr };
