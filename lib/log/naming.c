#include "log/naming.h"

#include "base/escape.h"
#include "block/block.h"

struct namer {
	struct arena *arena;
	const struct dialect *dialect;
	struct name *names;
	size_t count;
	const struct meaning **meanings; /* by name; null where there is none */
	struct dict taken;
};

struct field
naming_plain_field(const struct dialect *dialect, const char *column)
{
	return (struct field){ .column = column, .notation = dialect->texts, .type = TYPE_FOREIGN };
}

static const struct notation *
number_notation(enum kind kind, enum vendor vendor)
{
	switch (kind) {
	case KIND_STATUS:
		return &notation_status;
	case KIND_SIZE:
		return &notation_size;
	case KIND_NUMBER:
	case KIND_STAGE:
		return &notation_seconds;
	case KIND_MILLISECONDS:
		return &notation_milliseconds;
	case KIND_MICROSECONDS:
		return &notation_microseconds;
	case KIND_NANOSECONDS:
		return &notation_nanoseconds;
	case KIND_WITH_UNIT:
		return &notation_with_unit;
	case KIND_TIME_TAKEN:
		return vendor == VENDOR_IIS ? &notation_milliseconds : &notation_seconds;
	default:
		return nullptr;
	}
}

/* The place of the kind among these, or their number. */
static size_t
place_of(enum kind kind, const char *kinds)
{
	return (size_t)(strchrnul(kinds, (int)kind) - kinds);
}

static struct field
field_of_kind(const struct dialect *dialect, const struct name *name, enum kind kind)
{
	static const char with_part[] = { KIND_STEM, KIND_QUERY, KIND_MARKED_QUERY, KIND_DATE,
		KIND_CLOCK, KIND_STAGE, KIND_START, KIND_END, 0 };
	static const enum part parts[] = { PART_STEM, PART_QUERY, PART_QUERY, PART_DATE, PART_CLOCK,
		PART_STAGE, PART_START, PART_END, PART_WHOLE };
	static const char times[] = { KIND_TIME, KIND_COMMON_TIME, KIND_UTC_TIME, KIND_DATE,
		KIND_CLOCK, KIND_START, KIND_END, 0 };
	struct field field = { .notation = number_notation(kind, dialect->vendor),
		.type = TYPE_NUMBER,
		.part = parts[place_of(kind, with_part)] };

	if (times[place_of(kind, times)] != 0) {
		field.notation = kind == KIND_COMMON_TIME ? &notation_common_time : &notation_time;
		field.time = name->time != nullptr ? name->time
		    : kind == KIND_UTC_TIME        ? &time_in_utc
						   : dialect->time;
		field.type = TYPE_TIME;
	} else if (field.notation == nullptr) {
		field.notation = name->is_array ? &notation_verbatim
		    : kind == KIND_HIT          ? &notation_hit
		    : kind == KIND_USER && dialect->texts == &notation_backslash ? &notation_user
		    : kind == KIND_AGENT && dialect->texts == &notation_percent
		    ? &notation_percent_agent
		    : dialect->texts;
		field.type = kind == KIND_ANY || kind == KIND_LIST ? TYPE_FOREIGN : TYPE_TEXT;
	}
	return field;
}

static enum cut
cut_of_kind(const struct dialect *dialect, enum kind kind)
{
	switch (kind) {
	case KIND_ADDRESS:
		return dialect->is_json ? CUT_HOST : CUT_NONE;
	case KIND_HOST:
		return CUT_HOST;
	case KIND_WITH_PORT:
		return CUT_PORT;
	case KIND_URL:
		return dialect->is_json ? CUT_URL : CUT_NONE;
	case KIND_MARKED_QUERY:
		return CUT_MARK;
	case KIND_REQUEST:
		return CUT_REQUEST;
	case KIND_ABSOLUTE_REQUEST:
		return CUT_ABSOLUTE_REQUEST;
	default:
		return CUT_NONE;
	}
}

static bool
is_taken(const struct namer *namer, const char *column)
{
	return dict_find(&namer->taken, bytes_of(column)) != DICT_ABSENT ||
	    (!namer->dialect->is_json && bytes_starts(bytes_of(column), BYTES(EXTRA_PREFIX)) &&
		strspn(column + strlen(EXTRA_PREFIX), "0123456789") + strlen(EXTRA_PREFIX) ==
		    strlen(column));
}

static const char *
joined(struct namer *namer, const char *first, const char *second)
{
	char *to = arena_reserve(namer->arena, strlen(first) + strlen(second) + 2);

	return arena_keep(namer->arena, stpcpy(stpcpy(stpcpy(to, first), "_"), second) + 1).data;
}

/* Takes the name or, if that is taken, the like of name_2. */
static const char *
take(struct namer *namer, const char *wished)
{
	const char *column = wished;
	char number[DECIMAL_MOST_BYTES];

	for (uint64_t n = 2; is_taken(namer, column);
	    n = MAX(n + 1, n > 8 ? namer->taken.count : 0)) {
		*decimal_format_unsigned(number, n) = '\0';
		column = joined(namer, wished, number);
	}
	dict_intern(&namer->taken, bytes_of(column));
	return column;
}

/* W3C names, such as cs(User-Agent) or DistributionId, go into snake case. */
static const char *
own_name(struct namer *namer, const struct name *name)
{
	const struct bytes text = escape(namer->arena, name->text);
	char *start = arena_reserve(namer->arena, 2 * text.size + 2), *to = start;

	for (size_t i = 0; i < text.size; i++) {
		const char byte = text.data[i];
		const bool is_capital = byte >= 'A' && byte <= 'Z';

		if (namer->dialect->vendor == VENDOR_NONE || is_digit(byte) ||
		    (byte >= 'a' && byte <= 'z')) {
			*to++ = byte;
			continue;
		}
		if (to > start && to[-1] != '_' && (!is_capital || text.data[i - 1] >= 'a'))
			*to++ = '_';
		if (is_capital)
			*to++ = (char)(byte | 0x20);
	}
	to -= namer->dialect->vendor != VENDOR_NONE && to > start && to[-1] == '_';
	if (to == start)
		*to++ = '_';
	*to = '\0';
	return arena_keep(namer->arena, to + 1).data;
}

static void
settle(struct namer *namer, struct name *name, enum kind kind, const char *column)
{
	name->kind = kind;
	name->cut = name->is_array ? CUT_NONE : cut_of_kind(namer->dialect, kind);
	name->fields = ARENA_ZEROS(namer->arena, struct field, cut_field_count(name->cut));
	name->fields[0] = field_of_kind(namer->dialect, name, kind);
	name->fields[0].column = column;
}

bool
naming_suits(const struct field *field, struct bytes value)
{
	/* Half a time is none, and the other half would be in no column. */
	if (value.size == 0 || bytes_is(value, "-"))
		return field->part != PART_DATE && field->part != PART_CLOCK;
	return field->notation->accepts(field, value);
}

static bool
suits(struct namer *namer, struct name *name, enum kind kind)
{
	const struct field field = field_of_kind(namer->dialect, name, kind);

	if (!namer->dialect->is_json || field.notation->accepts == nullptr)
		return true;
	struct trial *trial = ARENA_ARRAY(namer->arena, struct trial, 1);
	*trial = (struct trial){ field, naming_suits(&field, name->value), name->trials };
	name->trials = trial;
	return trial->suited;
}

static bool
has_any(const struct namer *namer, const char *words)
{
	for (struct bytes rest = bytes_of(words); rest.size > 0;) {
		const struct bytes word = bytes_cut(&rest, ' ');

		for (size_t i = 0; i < namer->count; i++)
			if (bytes_equal(namer->names[i].text, word))
				return true;
	}
	return false;
}

/* The unsettled name of this kind that has the lowest rank, or null. */
static struct name *
find_open(const struct namer *namer, enum kind kind)
{
	size_t best = SIZE_MAX;

	for (size_t i = 0; i < namer->count; i++)
		if (namer->names[i].fields == nullptr && !namer->names[i].is_array &&
		    namer->meanings[i] != nullptr && namer->meanings[i]->kind == kind &&
		    (best == SIZE_MAX || namer->meanings[i]->rank < namer->meanings[best]->rank))
			best = i;
	return best != SIZE_MAX ? &namer->names[best] : nullptr;
}

static void
settle_date_and_clock(struct namer *namer, struct name *clock)
{
	struct name *date = find_open(namer, KIND_DATE);

	if (date == nullptr || clock->is_array || is_taken(namer, "time") ||
	    !suits(namer, date, KIND_DATE) || !suits(namer, clock, KIND_CLOCK))
		return;
	settle(namer, date, KIND_DATE, take(namer, "time"));
	settle(namer, clock, KIND_CLOCK, "time");
}

static void
settle_common(struct namer *namer, struct name *name, const struct meaning *meaning)
{
	enum kind kind = meaning->kind;
	struct name *query =
	    kind == KIND_STEM && !name->is_array ? find_open(namer, KIND_QUERY) : nullptr;

	if (kind == KIND_STEM && query == nullptr)
		kind = KIND_URL;
	/* Caddy means seconds, and so does whoever gives a field of their own format this name. */
	if (kind == KIND_WITH_UNIT && (!namer->dialect->is_json || has_any(namer, CADDY_WITNESS)))
		kind = KIND_NUMBER;
	if (kind == KIND_DATE || kind == KIND_START)
		kind = KIND_TIME;
	if (name->kind == KIND_COMMON_TIME || name->kind == KIND_WITH_PORT)
		kind = name->kind;
	if (meaning->column == nullptr || is_taken(namer, meaning->column) ||
	    !suits(namer, name, kind))
		return;
	settle(namer, name, kind, take(namer, meaning->column));
	if (query == nullptr)
		return;
	/* Programs differ on whether a query has its question mark; W3C logs never have it. */
	const bool may_have_mark = query->kind == KIND_MARKED_QUERY ||
	    (namer->dialect->is_json && namer->dialect->vendor == VENDOR_NONE);
	settle(namer, query, may_have_mark ? KIND_MARKED_QUERY : KIND_QUERY, "url");
}

static void
settle_end(struct namer *namer, const struct name *start)
{
	struct name *end = find_open(namer, KIND_END);

	if (end == nullptr || is_taken(namer, "duration") || !suits(namer, end, KIND_END))
		return;
	take(namer, "duration");
	start->fields->part = PART_START;
	settle(namer, end, KIND_END, take(namer, own_name(namer, end)));
}

static int
compare_keys(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	    (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void
settle_known(struct namer *namer)
{
	uint64_t *keys = ARENA_ARRAY(namer->arena, uint64_t, namer->count);
	const struct meaning *of_clock = vocabulary_find(namer->dialect->vocabulary, BYTES("time"));
	const struct name *start = nullptr;
	size_t count = 0;

	for (size_t i = 0; i < namer->count; i++)
		if (namer->meanings[i] != nullptr)
			keys[count++] = (uint64_t)namer->meanings[i]->rank << 32 | i;
	qsort(keys, count, sizeof(*keys), compare_keys);
	for (size_t i = 0; i < count; i++) {
		struct name *name = &namer->names[(uint32_t)keys[i]];
		const struct meaning *meaning = namer->meanings[(uint32_t)keys[i]];

		if (meaning == of_clock)
			settle_date_and_clock(namer, name);
		if (name->fields == nullptr)
			settle_common(namer, name, meaning);
		if (name->fields != nullptr && meaning->kind == KIND_START)
			start = name;
	}
	if (start != nullptr)
		settle_end(namer, start);
}

/* Whatever is called time is an instant, and duration seconds. Null for any other name. */
static const char *
stand_in(const char *own)
{
	return strcmp(own, "time") == 0    ? "time_text"
	    : strcmp(own, "duration") == 0 ? "duration_raw"
					   : nullptr;
}

static void
settle_own(struct namer *namer, struct name *name, const struct meaning *meaning)
{
	const char *own = own_name(namer, name), *other = stand_in(own);
	enum kind kind = name->kind;

	if (other != nullptr) {
		own = other;
		meaning = nullptr;
	}
	if (kind == KIND_UNSAID || kind == KIND_MARKED_QUERY)
		kind = KIND_ANY;
	if (meaning != nullptr && name->kind == KIND_UNSAID) {
		/* A request that lost the URL to another name may still give the method. */
		if (meaning->kind == KIND_REQUEST && !is_taken(namer, "method"))
			kind = KIND_REQUEST;
		if (meaning->kind == KIND_TIME &&
		    (!namer->dialect->is_json || namer->dialect->vendor != VENDOR_NONE) &&
		    suits(namer, name, KIND_TIME))
			kind = KIND_TIME;
		if (meaning->kind == KIND_LIST || meaning->kind == KIND_ADDRESS)
			kind = KIND_LIST;
	}
	settle(
	    namer, name, kind, take(namer, kind == KIND_REQUEST ? joined(namer, own, "url") : own));
}

/* The fields after a cut's first get common names where no name has taken those. */
static void
settle_cut(struct namer *namer, struct name *name)
{
	static const char of_request[MOST_CUT_FIELDS][12] = { "url", "method", "protocol", "scheme",
		"host", "server_port" };
	const char *first = name->fields->column;
	const size_t count = cut_field_count(name->cut);

	for (size_t i = name->cut == CUT_URL ? OF_SCHEME : 1; i < count; i++) {
		const bool is_port = count == 2 || i == OF_PORT;
		const char *column = count > 2   ? of_request[i]
		    : strcmp(first, "host") == 0 ? "server_port"
		    : strcmp(first, "ip") == 0   ? "client_port"
						 : nullptr;

		if (column == nullptr)
			column = joined(namer,
			    arena_string(namer->arena,
				(struct bytes){ first,
				    strlen(first) -
					3 * (size_t)bytes_ends(bytes_of(first), BYTES("_ip")) }),
			    "port");
		name->fields[i] = naming_plain_field(namer->dialect,
		    take(namer, is_taken(namer, column) ? joined(namer, first, column) : column));
		name->fields[i].type = is_port ? TYPE_FOREIGN : TYPE_TEXT;
	}
}

/* These kinds say only how a name is spelled, and leave its meaning to the vocabulary. */
static bool
is_spelling(const struct name *name)
{
	return name->kind == KIND_UNSAID || name->kind == KIND_MARKED_QUERY ||
	    name->kind == KIND_WITH_PORT || name->kind == KIND_COMMON_TIME;
}

void
naming_assign(struct arena *arena, const struct dialect *dialect, struct name *names, size_t count)
{
	struct namer namer = { arena, dialect, names, count,
		ARENA_ZEROS(arena, const struct meaning *, count), { 0 } };

	take(&namer, "file");
	for (size_t i = 0; i < count; i++) {
		const struct meaning *meaning = vocabulary_find(dialect->vocabulary, names[i].text);

		if (!is_spelling(&names[i]))
			settle(&namer, &names[i], names[i].kind,
			    take(&namer, own_name(&namer, &names[i])));
		else if (meaning != nullptr &&
		    (meaning->witness == nullptr || has_any(&namer, meaning->witness)))
			namer.meanings[i] = meaning;
	}
	settle_known(&namer);
	for (size_t i = 0; i < count; i++)
		if (names[i].fields == nullptr)
			settle_own(&namer, &names[i], namer.meanings[i]);
	for (size_t i = 0; i < count; i++)
		settle_cut(&namer, &names[i]);
	for (size_t i = 0; dialect->is_json && i < count; i++) {
		const char *own =
		    namer.meanings[i] != nullptr ? own_name(&namer, &names[i]) : "file";

		if (!is_taken(&namer, own) && stand_in(own) == nullptr)
			names[i].own = take(&namer, own);
	}
	dict_free(&namer.taken);
}
