/* Compiling drafts into patterns. */
#include "log/format.h"

void
draft_add_text(struct draft *draft, struct arena *arena, struct bytes text)
{
	struct bytes *before = &draft->items[draft->count].before;
	char *to = arena_reserve(arena, before->size + text.size);

	if (before->size > 0)
		to = mempcpy(to, before->data, before->size);
	*before = arena_keep(arena, mempcpy(to, text.data, text.size));
}

/* Some names in a row are better read as one. */
static bool
joins_last(struct name *last, struct bytes between, struct bytes name)
{
	const bool is_stem = bytes_is(last->text, "uri") || bytes_is(last->text, "url");

	if (is_stem && between.size == 0 &&
	    (bytes_is(name, "is_args") || bytes_is(name, "args") ||
		bytes_is(name, "query_string"))) {
		last->text = BYTES("url");
		return true;
	}
	/* An IPv6 address has colons of its own. */
	if (bytes_is(between, ":") && bytes_is(name, "remote_port") && last->kind == KIND_UNSAID &&
	    (bytes_is(last->text, "remote_addr") || bytes_is(last->text, "remote_host"))) {
		last->kind = KIND_WITH_PORT;
		return true;
	}
	return false;
}

bool
draft_add_name(struct draft *draft, struct name name, struct error *error)
{
	struct item *item = &draft->items[draft->count];

	if (item->before.data == nullptr)
		item->before = BYTES("");
	if (draft->count > 0 &&
	    joins_last(&draft->names[draft->count - 1], item->before, name.text)) {
		item->before = BYTES("");
		return true;
	}
	if (name.text.size > MOST_NAME_BYTES)
		return fail_misuse(
		    error, "a name in the format is longer than %d bytes", MOST_NAME_BYTES);
	if (draft->count == MOST_PATTERN_ITEMS)
		return fail_misuse(
		    error, "a format may have at most %d fields", MOST_PATTERN_ITEMS);
	draft->names[draft->count++] = name;
	item[1].before = BYTES("");
	return true;
}

static char
closer_of(struct bytes before)
{
	static const char openers[] = "\"[{", closers[] = "\"]}";
	const char *opener = before.size > 0 ? strchr(openers, bytes_end(before)[-1]) : nullptr;

	return (char)(opener != nullptr ? closers[opener - openers] : 0);
}

static bool
is_blank(char byte)
{
	return byte == ' ' || byte == '\t';
}

/* For a field that a space or the end of the line follows. */
static enum extent
open_extent(const struct draft *draft, size_t place)
{
	const struct name *name = &draft->names[place];
	const struct bytes after = draft->items[place + 1].before;
	const bool follows_ident = place > 0 &&
	    (bytes_is(draft->names[place - 1].text, "ident") ||
		bytes_ends(draft->items[place].before, BYTES(" - ")));

	if (name->kind == KIND_USER && follows_ident && bytes_starts(after, BYTES(" [")))
		return EXTENT_USER;
	if (name->kind == KIND_LIST || name->kind == KIND_ADDRESS)
		return EXTENT_LIST;
	if (name->fields->notation == &notation_time && draft->is_pasted)
		return EXTENT_TIME;
	if (name->fields->notation->accepts != nullptr || !draft->is_pasted)
		return EXTENT_WORD;
	if (bytes_is(after, " "))
		return name->cut == CUT_REQUEST ? EXTENT_REQUEST : EXTENT_WORD;
	return EXTENT_UNTIL;
}

static enum extent
choose_extent(const struct format *format, const struct draft *draft, size_t place)
{
	const struct name *name = &draft->names[place];
	const struct item *item = &draft->items[place];
	const struct notation *texts = format->dialect.texts;

	if (name->kind == KIND_SYSLOG)
		return EXTENT_SYSLOG;
	if (name->kind == KIND_COMMON_TIME)
		return EXTENT_COMMON_TIME;
	if (item->closer == '"' && (texts == &notation_backslash || texts == &notation_json))
		return EXTENT_QUOTED;
	if (item->closer == 0 && (item->until.size == 0 || is_blank(*item->until.data)))
		return open_extent(draft, place);
	return name->fields->notation == &notation_time ? EXTENT_TIME : EXTENT_UNTIL;
}

static bool
is_spaceless(const struct name *name)
{
	const char *column = name->fields->column;

	return name->kind == KIND_HOST || name->kind == KIND_WITH_PORT ||
	    strcmp(column, "method") == 0 || strcmp(column, "protocol") == 0 ||
	    strcmp(column, "country") == 0;
}

/* Nothing may swallow the words that a field before it has left over. */
static void
guard_words(struct draft *draft, const struct name *name, struct item *item)
{
	for (size_t i = 0; i < item->before.size; i++)
		if (!is_blank(item->before.data[i]))
			draft->may_have_slipped = draft->has_likely_slipped = false;
	item->is_one_word = item->closer == 0 &&
	    (is_spaceless(name) || (draft->has_likely_slipped && name->cut != CUT_REQUEST));
	if (item->extent != EXTENT_WORD || item->accepts != nullptr || is_spaceless(name))
		return;
	draft->may_have_slipped = true;
	draft->has_likely_slipped |= name->kind == KIND_AGENT;
}

static bool
compile_item(const struct format *format, struct draft *draft, size_t place, struct error *error)
{
	const struct name *name = &draft->names[place];
	struct item *item = &draft->items[place], *next = item + 1;
	const bool is_crowded = next->before.size == 0 && place + 1 < draft->count;

	item->fields = name->fields;
	item->accepts = name->fields->notation->accepts;
	item->cut = name->cut;
	item->until = next->before;
	if (is_crowded && strcmp(name[1].fields->column, "url") == 0 && name[1].cut == CUT_NONE)
		item->until = BYTES("/");
	else if (is_crowded)
		return fail_misuse(error,
		    "the format has nothing between %.*s and %.*s to tell them apart",
		    BYTES_SHOWN(name->text), BYTES_SHOWN(name[1].text));
	item->closer = closer_of(item->before);
	if (next->before.size == 0 || *next->before.data != item->closer)
		item->closer = 0;
	/* What follows the closer is of no help if it may not be there. */
	if (item->closer != 0 && !draft->is_pasted)
		item->until.size = 1;
	next->before = bytes_after(next->before, item->closer != 0);
	if (item->extent == EXTENT_END)
		item->extent = choose_extent(format, draft, place);
	if (draft->is_pasted)
		guard_words(draft, name, item);
	item->may_be_empty |= item->closer != 0 ||
	    (draft->is_pasted && item->accepts == nullptr && item->extent != EXTENT_SYSLOG &&
		name->kind != KIND_ADDRESS);
	return true;
}

bool
format_add_pattern(
    struct format *format, struct arena *arena, struct draft *draft, struct error *error)
{
	const size_t count = draft->count;

	if (count == 0)
		return fail_misuse(error, "the format has no fields");
	naming_assign(arena, &format->dialect, draft->names, count);
	for (size_t i = 0; i < count; i++)
		if (!compile_item(format, draft, i, error))
			return false;
	struct item *end = &draft->items[count];
	end->extent = EXTENT_END;
	/* Lines come without their last spaces, so also without the one before an empty %q. */
	end[-1].is_optional |=
	    end->before.size == 0 && draft->names[count - 1].kind == KIND_MARKED_QUERY;
	format->patterns[format->npatterns++] = memcpy(ARENA_ARRAY(arena, struct item, count + 1),
	    draft->items, (count + 1) * sizeof(*draft->items));
	return true;
}

void
format_allow_extras(struct format *format, struct arena *arena)
{
	struct field *fields = ARENA_ARRAY(arena, struct field, MOST_EXTRA_FIELDS);

	for (size_t i = 0; i < MOST_EXTRA_FIELDS; i++) {
		char name[DECIMAL_MOST_BYTES] = EXTRA_PREFIX;
		const char *end = decimal_format_unsigned(name + strlen(EXTRA_PREFIX), i + 1);

		fields[i] = naming_plain_field(
		    &format->dialect, arena_string(arena, bytes_between(name, end)));
	}
	format->extras = fields;
}

bool
format_may_give(const struct format *format, const char *column)
{
	for (size_t i = 0; i < format->npatterns; i++)
		for (const struct item *item = format->patterns[i]; item->extent != EXTENT_END;
		    item++)
			for (size_t j = 0; j < cut_field_count(item->cut); j++)
				if (strcmp(column, item->fields[j].column) == 0 ||
				    (item->fields[j].part == PART_STAGE &&
					strcmp(column, "duration") == 0))
					return true;
	return format->family != FORMAT_PATTERNS || format->dialect.vendor != VENDOR_NONE ||
	    bytes_starts(bytes_of(column), BYTES(EXTRA_PREFIX));
}
