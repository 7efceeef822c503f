#include "query/member.h"

#include "base/escape.h"
#include "query/compare.h"
#include "query/lexer.h"
#include "stream/unpack.h"

struct range {
	struct decimal first, last;
};

/* Once finished, they are in order and apart. */
struct ranges {
	size_t count;
	struct range *list;
};

/* The items as a column of one kind of type sees them. */
struct items {
	struct ranges ranges[DOMAIN_COUNT];
	struct bytes misfit; /* the first item that the type cannot hold; empty if there is none */
	struct excerpt misfit_place;
};

static const enum column_type kinds_of_type[] = {
	[DOMAIN_BYTES] = TYPE_TEXT, [DOMAIN_NUMBER] = TYPE_NUMBER, [DOMAIN_TIME] = TYPE_TIME
};

struct members {
	struct items by_type[COUNT_OF(kinds_of_type)];
	struct dict texts; /* raw; only for the types that compare as bytes */
	bool has_missing;
	struct arena arena;
};

struct members *
members_new(void)
{
	struct members *members = NEW(struct members);

	members->texts.copies = &members->arena;
	return members;
}

void
members_free(struct members *members)
{
	if (members == nullptr)
		return;
	for (size_t i = 0; i < COUNT_OF(members->by_type); i++)
		for (size_t domain = 0; domain < DOMAIN_COUNT; domain++)
			free(members->by_type[i].ranges[domain].list);
	dict_free(&members->texts);
	arena_free(&members->arena);
	free(members);
}

static void
add_range(struct ranges *ranges, struct decimal first, struct decimal last)
{
	APPEND(ranges->list, ranges->count) = (struct range){ first, last };
}

/* As text, such a slip would quietly match nothing. */
static bool
is_bad_network(const struct literal *item)
{
	struct bytes length = item->written;
	const struct bytes host = bytes_cut(&length, '/');
	struct decimal number;

	return item->origin != LITERAL_QUOTED && item->address.kind == ADDRESS_NONE &&
	    decimal_parse(length, &number) && address_parse(host).kind == ADDRESS_HOST;
}

bool
members_add(
    struct members *members, const struct literal *item, struct excerpt place, struct error *error)
{
	if (is_bad_network(item))
		return excerpt_fail(place, error, "the network %.*s has an impossible length",
		    BYTES_SHOWN(item->written));
	members->has_missing |= item->raw.size == 0;
	for (size_t i = 0; i < COUNT_OF(kinds_of_type) && item->raw.size > 0; i++) {
		const enum domain domain = literal_domain(item, kinds_of_type[i], false);
		struct items *items = &members->by_type[i];

		if (domain == DOMAIN_BYTES && item->address.kind == ADDRESS_NETWORK) {
			add_range(&items->ranges[DOMAIN_ADDRESS], address_first(item->address),
			    address_last(item->address));
		} else if (domain == DOMAIN_BYTES) {
			dict_intern(&members->texts, item->raw);
		} else if (item->fits[domain]) {
			add_range(&items->ranges[domain], item->keys[domain], item->keys[domain]);
		} else if (items->misfit.size == 0) {
			items->misfit = arena_copy(&members->arena, item->written);
			items->misfit_place = place;
		}
	}
	return true;
}

bool
members_read_file(const char *path, struct buffer *text, struct error *error)
{
	enum { STEP = 1 << 16 };
	struct reader *reader = reader_open(path, error);
	enum content content;
	bool good = reader != nullptr && reader_unpack(&reader, false, &content, error);

	for (size_t size = STEP; good && size > 0; text->size += size) {
		char *to = buffer_reserve(text, STEP);

		good = reader_read(reader, to, STEP, &size, error) &&
		    (memchr(to, '\0', size) == nullptr ||
			fail(error, "%s: has NUL bytes; a list is lines of UTF-8 text", path));
	}
	reader_close(reader);
	return good;
}

static struct literal
read_line(struct arena *arena, struct bytes line, struct clock *clock)
{
	const struct bytes trimmed = without_blanks(line);
	const struct literal item = literal_read(arena, trimmed, LITERAL_GIVEN, clock);

	/* Blanks may be part of a text, but not of a number, a time or an address. */
	if (trimmed.size == line.size || item.spelled != DOMAIN_BYTES ||
	    item.address.kind != ADDRESS_NONE)
		return item;
	return literal_read(arena, line, LITERAL_GIVEN, clock);
}

bool
members_add_file(struct members *members, const char *path, struct clock *clock,
    struct excerpt place, struct error *error)
{
	struct buffer text = { 0 };
	bool good = members_read_file(path, &text, error);
	struct bytes rest = buffer_bytes(&text);

	if (bytes_starts(rest, BYTE_ORDER_MARK))
		rest = bytes_after(rest, BYTE_ORDER_MARK.size);
	while (good && rest.size > 0) {
		struct bytes line = bytes_cut(&rest, '\n');

		if (without_blanks(line).size == 0)
			continue;
		line.size -= bytes_ends(line, BYTES("\r"));
		const struct literal item = read_line(&members->arena, line, clock);
		good = members_add(members, &item, place, error);
	}
	buffer_free(&text);
	return good;
}

static int
compare_firsts(const void *a, const void *b)
{
	return decimal_compare(((const struct range *)a)->first, ((const struct range *)b)->first);
}

/* Two halves of a network together hold a masked address that neither holds alone. */
static bool
reaches(const struct range *range, struct decimal next, enum domain domain)
{
	return decimal_compare(next, range->last) <= 0 ||
	    (domain == DOMAIN_ADDRESS && next.units - 1 == range->last.units);
}

static void
merge_ranges(struct ranges *ranges, enum domain domain)
{
	if (ranges->count == 0)
		return;
	qsort(ranges->list, ranges->count, sizeof(*ranges->list), compare_firsts);
	struct range *kept = ranges->list;
	for (const struct range *next = kept + 1; next < ranges->list + ranges->count; next++) {
		if (!reaches(kept, next->first, domain))
			*++kept = *next;
		else if (decimal_compare(next->last, kept->last) > 0)
			kept->last = next->last;
	}
	ranges->count = (size_t)(kept - ranges->list) + 1;
}

void
members_finish(struct members *members)
{
	for (size_t i = 0; i < COUNT_OF(members->by_type); i++)
		for (enum domain domain = 0; domain < DOMAIN_COUNT; domain++)
			merge_ranges(&members->by_type[i].ranges[domain], domain);
}

static const struct items *
items_for(const struct members *members, enum column_type type)
{
	return &members->by_type[domain_of_type(type)];
}

bool
members_check_type(const struct expr *test, enum column_type type, struct error *error)
{
	const struct items *items = items_for(test->members, type);

	return items->misfit.size == 0 ||
	    compare_refuse(test->operands[0], type, items->misfit, items->misfit_place, error);
}

/* The last range that starts at or before the key, or null. */
static const struct range *
range_before(const struct ranges *ranges, struct decimal key)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (decimal_compare(ranges->list[middle].first, key) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low > 0 ? &ranges->list[low - 1] : nullptr;
}

/* True if one range starts by the first key and lasts to the second. */
static bool
ranges_span(const struct ranges *ranges, struct decimal started_by, struct decimal lasting_to)
{
	const struct range *range = range_before(ranges, started_by);

	return range != nullptr && decimal_compare(range->last, lasting_to) >= 0;
}

static bool
is_in_ranges(
    const struct items *items, const struct values *values, uint32_t code, struct clock *clock)
{
	const struct ranges *networks = &items->ranges[DOMAIN_ADDRESS];
	struct decimal key;

	for (enum domain domain = DOMAIN_NUMBER; domain <= DOMAIN_TIME; domain++)
		if (items->ranges[domain].count > 0 &&
		    domain_key(domain, values, code, clock, &key) &&
		    ranges_span(&items->ranges[domain], key, key))
			return true;
	if (networks->count == 0 || values->form != FORM_TEXT)
		return false;
	const struct address address = address_parse(values->texts[code]);
	return address.kind != ADDRESS_NONE &&
	    ranges_span(networks, address_first(address), address_last(address));
}

struct flags
members_test(const struct expr *test, const struct view *view, struct column *column)
{
	const struct members *members = test->members;
	const struct items *items = items_for(members, column->type);
	const bool has_texts =
	    domain_of_type(column->type) == DOMAIN_BYTES && members->texts.count > 0;
	/* A look-up costs no more than finding that a text repeats. */
	const struct values *values =
	    has_texts && column->values.form == FORM_TEXT && column->values.codes != nullptr
	    ? &column->values
	    : view_distinct(view, column);
	const struct bytes *texts = has_texts ? values_texts(view->arena, values) : nullptr;
	const struct flags flags = flags_new(view->arena, values->count, values->codes);
	struct clock clock = expr_reading_clock(test, column->type);

	for (uint32_t code = 0; code < values->count; code++) {
		if (value_is_missing(values, code))
			flags.set[code] = members->has_missing;
		else if (has_texts &&
		    dict_find(&members->texts, unescape(view->arena, texts[code])) != DICT_ABSENT)
			flags.set[code] = true;
		else
			flags.set[code] = is_in_ranges(items, values, code, &clock);
	}
	return flags;
}

enum verdict
members_verdict(const struct expr *test, enum column_type type, const struct summary *summary)
{
	const struct members *members = test->members;
	const enum domain domain = summary->form == FORM_TIME ? DOMAIN_TIME : DOMAIN_NUMBER;
	const struct ranges *ranges = &items_for(members, type)->ranges[domain];

	if (!summary->has_missing && ranges_span(ranges, summary->least, summary->greatest))
		return VERDICT_EVERY_ROW;
	if (ranges_span(ranges, summary->greatest, summary->least) ||
	    (summary->has_missing && members->has_missing) ||
	    (domain_of_type(type) == DOMAIN_BYTES && members->texts.count > 0))
		return VERDICT_UNKNOWN;
	return VERDICT_NO_ROW;
}
