/* JSON lines. Most have the layout of the line before, and are matched against it without parsing.
 */
#include "log/json_layout.h"

void
match_json_free(struct json_matcher *json)
{
	if (json == nullptr)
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

static bool
match_layout(struct matcher *matcher, const struct json_layout *layout, struct bytes header,
    struct bytes object)
{
	const char *at = object.data, *end = bytes_end(object);
	struct cutter cutter = { matcher->spans, 1 };

	if ((header.size > 0) != (layout->syslog != nullptr))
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
		if (at == nullptr || !fares_alike(matcher, step->trials, bytes_between(start, at)))
			return false;
		cutter_take(&cutter, step->cut, step->fields, bytes_between(start, at));
		if (step->copy != nullptr)
			cutter_add(&cutter, step->copy, start, at);
	}
	matcher->nspans = (size_t)(cutter.span - matcher->spans);
	matcher->pattern = layout;
	matcher->signature = cutter.signature;
	return bytes_equal(bytes_between(at, end), layout->tail);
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
		APPEND(json->layouts, known) = nullptr;
	return &json->layouts[id];
}

static struct json_matcher *
json_of(struct matcher *matcher)
{
	if (matcher->json == nullptr) {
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

	if (json->last != nullptr && match_layout(matcher, json->last, header, object))
		return true;
	if (!json_scan(matcher, line.data, object, &json->members))
		return false;
	matcher_reserve(
	    matcher, json->members.size / sizeof(struct json_member) * (MOST_CUT_FIELDS + 1) + 1);
	struct json_layout **known = find_layouts(json, header.size > 0, object), *layout = *known;
	for (size_t tried = 0; layout != nullptr && !match_layout(matcher, layout, header, object);)
		layout = ++tried < MOST_ALTERNATIVES ? layout->next : nullptr;
	if (layout == nullptr) {
		layout = json_layout_new(matcher, header.size > 0, object);
		layout->next = *known;
		*known = layout;
		if (!match_layout(matcher, layout, header, object))
			abort();
	}
	json->last = layout;
	return true;
}
