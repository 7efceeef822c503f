#include "log/json_layout.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "log/cloudfront.h"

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
		APPEND(json->namings, known) = nullptr;
	struct json_naming *naming = json->namings[id];
	for (size_t tried = 0; naming != nullptr && tried < MOST_ALTERNATIVES; tried++) {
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

	if (name->own == nullptr || wanted == nullptr ||
	    dict_find(wanted, bytes_of(name->own)) == DICT_ABSENT)
		return nullptr;
	struct field *copy = ARENA_ARRAY(&matcher->json->arena, struct field, 1);
	*copy = naming_plain_field(dialect, name->own);
	copy->is_copy = true;
	return copy;
}

struct json_layout *
json_layout_new(struct matcher *matcher, bool has_header, struct bytes object)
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
	layout->syslog = has_header ? naming->names[layout->count].fields : nullptr;
	return layout;
}
