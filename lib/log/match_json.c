/*
 * JSON lines. A layout is an object less its values, with the columns that its keys were given.
 * Most lines have the layout of the line before, and are matched against it without parsing.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "log/json.h"

struct json_step {
	struct bytes before;
	enum json_type type;
	enum cut cut;
	uint32_t level;
	const struct trial *trials;
	const struct field *fields;
	const struct field *copy; /* may be null; under the key's own name, which was asked for */
};

struct json_layout {
	size_t count;
	struct json_step *steps;
	struct bytes tail;
	const struct field *syslog;
	struct json_layout *next; /* with the same text, for values that suit other meanings */
};

/* Beyond so many for one text, the oldest are not tried. */
enum { MOST_ALTERNATIVES = 8 };

struct json_matcher {
	struct arena arena;
	struct dict texts; /* of layouts */
	struct json_layout **layouts;
	const struct json_layout *last;
	struct buffer members, text;
};

void
match_json_free(struct json_matcher *json)
{
	if (json == NULL)
		return;
	arena_free(&json->arena);
	dict_free(&json->texts);
	free(json->layouts);
	buffer_free(&json->members);
	buffer_free(&json->text);
	free(json);
}

static inline bool
fares_alike(struct matcher *matcher, const struct trial *trial, struct bytes value)
{
	for (; trial != NULL; trial = trial->next)
		if (trial->suited !=
		    (value.size > 1 ? matcher_accepts(matcher, &trial->field, value)
				    : naming_suits(&trial->field, value)))
			return false;
	return true;
}

static inline const char *
value_end(
    const struct matcher *matcher, const struct json_step *step, const char *at, const char *end)
{
	if (step->type == JSON_STRING)
		return matcher_closing_quote(matcher, at, end);
	if (step->type == JSON_BARE)
		return json_bare_end(at, end);
	return step->type == JSON_NULL ? at : json_array_end(matcher, at, end, step->level);
}

static bool
match_layout(struct matcher *matcher, const struct json_layout *layout, struct bytes header,
    struct bytes object)
{
	const char *at = object.data, *end = bytes_end(object);
	struct cutter cutter = { matcher->spans, 1 };

	if ((header.size > 0) != (layout->syslog != NULL))
		return false;
	if (header.size > 0)
		cutter_add(&cutter, layout->syslog, header.data, bytes_end(header));
	for (const struct json_step *step = layout->steps; step < layout->steps + layout->count;
	     step++) {
		if (step->before.size > (size_t)(end - at) ||
		    !bytes_equal((struct bytes){ at, step->before.size }, step->before))
			return false;
		const char *start = at + step->before.size;
		at = value_end(matcher, step, start, end);
		if (at == NULL || !fares_alike(matcher, step->trials, bytes_between(start, at)))
			return false;
		if (step->cut == CUT_NONE)
			cutter_add(&cutter, step->fields, start, at);
		else
			cutter =
			    cutter_cut(cutter, step->cut, step->fields, bytes_between(start, at));
		if (step->copy != NULL)
			cutter_add(&cutter, step->copy, start, at);
	}
	matcher->nspans = (size_t)(cutter.span - matcher->spans);
	matcher->pattern = layout;
	matcher->signature = cutter.signature;
	return bytes_equal(bytes_between(at, end), layout->tail);
}

/* Visitors choose the names of headers, so a long one must not cost the line. */
static char *
shorten(char *start, char *end)
{
	enum { HASH_BYTES = sizeof("_0123456789abcdef") - 1 };

	if (end - start <= MOST_NAME_BYTES)
		return end;
	const uint64_t hash = hash_stable(bytes_between(start, end));
	end = start + MOST_NAME_BYTES - HASH_BYTES;
	/* Not within a character. */
	for (int i = 0; i < 3 && (*end & 0xc0) == 0x80; i++)
		end--;
	return end + sprintf(end, "_%016" PRIx64, hash);
}

/* The dotted key of each member. An Elasticsearch export has the document under _source. */
static const struct bytes *
join_keys(struct arena *arena, const struct json_member *members, size_t count)
{
	struct bytes *keys = ARENA_ARRAY(arena, struct bytes, count);

	for (size_t i = 0; i < count; i++) {
		const int32_t parent = members[i].parent;
		const struct bytes key = members[i].key;
		char *start = arena_reserve(arena, MOST_NAME_BYTES + 1 + key.size), *to = start;

		if (parent >= 0 &&
		    (members[parent].parent >= 0 || !bytes_is(members[parent].key, "_source"))) {
			to = mempcpy(to, keys[parent].data, keys[parent].size);
			*to++ = '.';
		}
		to = bytes_has(key, '\\') ? text_undo_json(to, key)
					  : mempcpy(to, key.data, key.size);
		keys[i] = arena_keep(arena, shorten(start, to));
	}
	return keys;
}

/* One key proves nothing, and a vendor changes how all the others are read. */
static void
find_vendor(struct dialect *dialect, const struct name *names, size_t count)
{
	size_t of_iis = 0, of_cloudfront = 0;

	for (size_t i = 0; i < count; i++) {
		of_iis += vocabulary_vendor(names[i].text) == VENDOR_IIS;
		of_cloudfront += vocabulary_is_cloudfront(names[i].text);
	}
	if (of_iis + of_cloudfront < 2)
		return;
	dialect->vendor = of_iis > 0 ? VENDOR_IIS : VENDOR_CLOUDFRONT;
	if (of_iis == 0) {
		dialect->texts = &notation_percent;
		dialect->time = &time_in_utc;
	}
}

static struct name *
name_members(struct matcher *matcher, struct dialect *dialect, bool has_header, size_t *count)
{
	struct json_matcher *json = matcher->json;
	const struct json_member *members = (const void *)json->members.data;
	const size_t nmembers = json->members.size / sizeof(*members);
	const struct bytes *keys = join_keys(&json->arena, members, nmembers);
	struct name *names = memory_zeroed(nmembers + 1, sizeof(*names));

	for (size_t i = 0; i < nmembers; i++) {
		if (members[i].type == JSON_OBJECT)
			continue;
		names[*count] = (struct name){ .text = keys[i],
			.value = members[i].value,
			.is_array = members[i].type == JSON_ARRAY };
		++*count;
	}
	names[*count] = (struct name){ .text = BYTES("syslog"), .kind = KIND_SYSLOG };
	find_vendor(dialect, names, *count);
	naming_assign(&json->arena, dialect, names, *count + has_header);
	return names;
}

static const struct field *
copy_if_wanted(struct matcher *matcher, const struct dialect *dialect, const struct name *name)
{
	const struct dict *wanted = matcher->format->wanted;

	if (name->own == NULL || wanted == NULL ||
	    dict_find(wanted, bytes_of(name->own)) == DICT_ABSENT)
		return NULL;
	struct field *copy = ARENA_ARRAY(&matcher->json->arena, struct field, 1);
	*copy = naming_plain_field(dialect, name->own);
	copy->is_copy = true;
	return copy;
}

static struct json_layout *
new_layout(struct matcher *matcher, bool has_header, struct bytes object)
{
	struct arena *arena = &matcher->json->arena;
	const struct json_member *member = (const void *)matcher->json->members.data;
	struct json_layout *layout = ARENA_ZEROS(arena, struct json_layout, 1);
	struct dialect dialect = matcher->format->dialect;
	struct name *names = name_members(matcher, &dialect, has_header, &layout->count);
	const char *at = object.data;

	layout->steps = ARENA_ARRAY(arena, struct json_step, layout->count);
	for (size_t i = 0; i < layout->count; i++, member++) {
		const struct name *name = &names[i];

		while (member->type == JSON_OBJECT)
			member++;
		layout->steps[i] =
		    (struct json_step){ arena_copy(arena, bytes_between(at, member->value.data)),
			    member->type, name->cut, member->level, name->trials, name->fields,
			    copy_if_wanted(matcher, &dialect, name) };
		at = bytes_end(member->value);
	}
	layout->tail = arena_copy(arena, bytes_between(at, bytes_end(object)));
	layout->syslog = has_header ? names[layout->count].fields : NULL;
	free(names);
	return layout;
}

/* Where the layouts are listed that have the text of the object that was scanned. */
static struct json_layout **
find_layouts(struct json_matcher *json, bool has_header, struct bytes object)
{
	const struct json_member *members = (const void *)json->members.data;
	const char *at = object.data;
	size_t known = json->texts.count;

	json->text.size = 0;
	buffer_add_byte(&json->text, has_header);
	for (size_t i = 0; i < json->members.size / sizeof(*members); i++) {
		buffer_add(&json->text, bytes_between(at, members[i].value.data));
		buffer_add_byte(&json->text, (int)members[i].type);
		at = bytes_end(members[i].value);
	}
	buffer_add(&json->text, bytes_between(at, bytes_end(object)));
	const uint32_t id = dict_intern(&json->texts, buffer_bytes(&json->text));
	if (id == known)
		APPEND(json->layouts, known) = NULL;
	return &json->layouts[id];
}

static struct json_matcher *
json_of(struct matcher *matcher)
{
	if (matcher->json == NULL) {
		matcher->json = NEW(struct json_matcher);
		matcher->json->texts.copies = &matcher->json->arena;
	}
	return matcher->json;
}

/* Leaves in the line what follows the header. */
static struct bytes
take_header(struct bytes *line)
{
	const struct bytes header =
	    bytes_between(line->data, *line->data == '{' ? line->data : line_syslog_end(*line));

	if (header.size == 0 || !bytes_starts(bytes_after(*line, header.size), BYTES(": {")))
		return BYTES("");
	*line = bytes_after(*line, header.size + strlen(": "));
	return header;
}

bool
match_json_syntax(struct matcher *matcher, struct bytes line)
{
	struct bytes object = line;

	take_header(&object);
	return json_scan(matcher, line.data, object, &json_of(matcher)->members);
}

bool
match_json(struct matcher *matcher, struct bytes line)
{
	struct json_matcher *json = json_of(matcher);
	struct bytes object = line;
	const struct bytes header = take_header(&object);

	if (json->last != NULL && match_layout(matcher, json->last, header, object))
		return true;
	if (!json_scan(matcher, line.data, object, &json->members))
		return false;
	matcher_reserve(
	    matcher, json->members.size / sizeof(struct json_member) * (MOST_CUT_FIELDS + 1) + 1);
	struct json_layout **known = find_layouts(json, header.size > 0, object), *layout = *known;
	for (size_t tried = 0; layout != NULL && !match_layout(matcher, layout, header, object);)
		layout = ++tried < MOST_ALTERNATIVES ? layout->next : NULL;
	if (layout == NULL) {
		layout = new_layout(matcher, header.size > 0, object);
		layout->next = *known;
		*known = layout;
		if (!match_layout(matcher, layout, header, object))
			abort();
	}
	json->last = layout;
	return true;
}
