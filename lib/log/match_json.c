/*
 * JSON lines. A layout is an object less its values, with the columns that its keys were given.
 * Most lines have the layout of the line before, and are matched against it without parsing.
 */
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "log/cloudfront.h"
#include "log/json.h"
#include "log/stencil.h"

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

/* What a set of keys was given, in whatever order a line has them. */
struct json_naming {
	struct name *names; /* sorted, and then the syslog header's */
	struct dialect dialect;
	struct json_naming *next; /* of the same keys, for values that suit other meanings */
};

struct json_key {
	struct bytes text;
	const struct json_member *member;
	size_t step;
};

struct json_matcher {
	struct arena arena, scratch;
	struct dict key_sets;
	struct json_naming **namings;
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
	arena_free(&json->scratch);
	dict_free(&json->key_sets);
	free(json->namings);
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
		    !bytes_equal_inline((struct bytes){ at, step->before.size }, step->before))
			return false;
		const char *start = at + step->before.size;
		at = value_end(matcher, step, start, end);
		if (at == NULL || !fares_alike(matcher, step->trials, bytes_between(start, at)))
			return false;
		cutter_take(&cutter, step->cut, step->fields, bytes_between(start, at));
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

static int
compare_keys(const void *a, const void *b)
{
	const struct json_key *first = a, *second = b;
	const int order = bytes_compare(first->text, second->text);

	return order != 0 ? order : (first->step > second->step) - (first->step < second->step);
}

/* The keys of the values that were scanned. They last until the next call. */
static const struct json_key *
sort_keys(struct json_matcher *json, size_t *count)
{
	const struct json_member *members = (const void *)json->members.data;
	const size_t nmembers = json->members.size / sizeof(*members);

	arena_clear(&json->scratch);
	const struct bytes *texts = join_keys(&json->scratch, members, nmembers);
	struct json_key *keys = ARENA_ARRAY(&json->scratch, struct json_key, nmembers);
	for (size_t i = 0; i < nmembers; i++) {
		keys[*count] = (struct json_key){ texts[i], &members[i], *count };
		*count += members[i].type != JSON_OBJECT;
	}
	qsort(keys, *count, sizeof(*keys), compare_keys);
	return keys;
}

static struct json_naming *
new_naming(struct matcher *matcher, const struct json_key *keys, size_t count, bool has_header)
{
	struct arena *arena = &matcher->json->arena;
	struct json_naming *naming = ARENA_ZEROS(arena, struct json_naming, 1);
	struct name *names = naming->names = ARENA_ARRAY(arena, struct name, count + 1);

	for (size_t i = 0; i < count; i++)
		names[i] = (struct name){ .text = keys[i].text,
			.value = keys[i].member->value,
			.is_array = keys[i].member->type == JSON_ARRAY };
	names[count] = (struct name){ .text = BYTES("syslog"), .kind = KIND_SYSLOG };
	naming->dialect = matcher->format->dialect;
	cloudfront_respell(names, count);
	find_vendor(&naming->dialect, names, count);
	naming_assign(arena, &naming->dialect, names, count + has_header);
	return naming;
}

/* Naming is slow, and Caddy writes the same headers in another order on each line. */
static const struct json_naming *
find_naming(struct matcher *matcher, const struct json_key *keys, size_t count, bool has_header)
{
	struct json_matcher *json = matcher->json;
	size_t known = json->key_sets.count;
	char *start = arena_alloc(&json->scratch, count + 1, MOST_NAME_BYTES + 2), *to = start;

	*to++ = (char)has_header;
	for (size_t i = 0; i < count; i++) {
		*to++ = (char)(keys[i].member->type == JSON_ARRAY);
		*to++ = (char)keys[i].text.size;
		to = mempcpy(to, keys[i].text.data, keys[i].text.size);
	}
	const uint32_t id = dict_intern(&json->key_sets, bytes_between(start, to));
	if (id == known)
		APPEND(json->namings, known) = NULL;
	struct json_naming *naming = json->namings[id];
	for (size_t tried = 0; naming != NULL && tried < MOST_ALTERNATIVES; tried++) {
		size_t i = 0;

		while (i < count &&
		    fares_alike(matcher, naming->names[i].trials, keys[i].member->value))
			i++;
		if (i == count)
			return naming;
		naming = naming->next;
	}
	naming = new_naming(matcher, keys, count, has_header);
	naming->next = json->namings[id];
	return json->namings[id] = naming;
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
	struct json_layout *layout = ARENA_ZEROS(arena, struct json_layout, 1);
	const struct json_key *keys = sort_keys(matcher->json, &layout->count);
	const struct json_naming *naming = find_naming(matcher, keys, layout->count, has_header);
	const char *at = object.data;

	layout->steps = ARENA_ARRAY(arena, struct json_step, layout->count);
	for (size_t i = 0; i < layout->count; i++) {
		const struct name *name = &naming->names[i];
		const struct json_member *member = keys[i].member;

		layout->steps[keys[i].step] = (struct json_step){ member->value, member->type,
			name->cut, member->level, name->trials, name->fields,
			copy_if_wanted(matcher, &naming->dialect, name) };
	}
	/* Each step has held its value, for the text between them can be found only in order. */
	for (size_t i = 0; i < layout->count; i++) {
		const struct bytes value = layout->steps[i].before;

		layout->steps[i].before = arena_copy(arena, bytes_between(at, value.data));
		at = bytes_end(value);
	}
	layout->tail = arena_copy(arena, bytes_between(at, bytes_end(object)));
	layout->syslog = has_header ? naming->names[layout->count].fields : NULL;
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
		matcher->json->texts.copies = matcher->json->key_sets.copies =
		    &matcher->json->arena;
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

static inline const char *
reach_value(const struct matcher *matcher, const void *step, const char *at, const char *end)
{
	const uint64_t word = load_u64(at);
	const uint64_t others = other_than_digits(word) & ~bytes_that_are(word, '.');
	const char *stop = at + __builtin_ctzll(others | UINT64_C(1) << 63) / 8;

	/* Most are short numbers. Where a comma goes on with a list, the next fixed text fails. */
	if (((const struct json_step *)step)->type == JSON_BARE && stop < end &&
	    (*stop == ',' || *stop == '}'))
		return stop;
	return value_end(matcher, step, at, end);
}

static DEFINE_SWEEP(sweep_values, reach_value)

    static bool passes_trials(struct matcher *matcher, const void *step, struct bytes value)
{
	return fares_alike(matcher, ((const struct json_step *)step)->trials, value);
}

const char *
stencil_learn_json(struct stencil *stencil, struct matcher *matcher, struct bytes line)
{
	const struct json_layout *layout = matcher->pattern;
	const char *at = line.data;

	if (*at != '{')
		return NULL;
	for (const struct json_step *step = layout->steps; step < layout->steps + layout->count;
	     step++) {
		const char *start = at + step->before.size;
		const struct trial *trial = step->trials;
		const bool has_one_test = trial != NULL && trial->suited && trial->next == NULL &&
		    trial->field.part == PART_WHOLE;

		if (step->copy != NULL)
			return NULL;
		at = value_end(matcher, step, start, bytes_end(line));
		stencil_add(stencil, matcher,
		    (struct stencil_step){ step->before, step,
			step->type == JSON_STRING ? sweep_quoted : sweep_values,
			.tested = has_one_test ? &trial->field : NULL,
			.accepts = trial != NULL ? passes_trials : NULL, .cut = step->cut,
			.fields = step->fields },
		    bytes_between(start, at));
	}
	return at;
}
