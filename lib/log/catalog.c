#include "log/catalog.h"

#include <strings.h>

#include "log/match.h"
#include "log/template.h"
#include "log/time_pattern.h"

/* So many lines choose a format: well more than the stray ones with which a log may start. */
enum { SAMPLE_LINES = 64 };

#define REGEX_PREFIX "regex:"

struct catalog {
	struct arena arena;
	struct format_options options;
	struct vocabulary vocabulary;
	struct time_reading time;
	const struct format *forced; /* for a W3C log, until it has said its fields */
	enum vendor forced_vendor;
	struct format *builtins[BUILTIN_COUNT]; /* each null until it is needed */
	struct line_regex *regex;
	struct matcher matcher;

	/* Of W3C logs. */
	struct dict fields, keys;
	struct format **by_key;
};

static struct format *
new_format(struct catalog *catalog)
{
	struct format *format = ARENA_ZEROS(&catalog->arena, struct format, 1);

	format->dialect = (struct dialect){ &catalog->vocabulary, &notation_backslash,
		&catalog->time, VENDOR_NONE, false };
	format->wanted = catalog->options.wanted;
	return format;
}

static const struct format *
builtin(struct catalog *catalog, size_t id)
{
	if (catalog->builtins[id] == NULL) {
		catalog->builtins[id] = new_format(catalog);
		format_compile_builtin(catalog->builtins[id], &catalog->arena, id);
	}
	return catalog->builtins[id];
}

const struct format *
catalog_usual(const struct catalog *catalog)
{
	return catalog->forced != NULL && catalog->forced->npatterns > 0
	    ? catalog->forced
	    : catalog->builtins[BUILTIN_COMBINED];
}

static bool
force_named(struct catalog *catalog, const char *name)
{
	if (strcasecmp(name, "common") == 0 || strcasecmp(name, "vhost_combined") == 0)
		name = builtin_name(BUILTIN_COMBINED);
	if (strcasecmp(name, "ingress-nginx") == 0)
		name = builtin_name(BUILTIN_INGRESS);
	for (size_t id = 0; id < BUILTIN_COUNT; id++)
		if (strcasecmp(name, builtin_name(id)) == 0)
			catalog->forced = builtin(catalog, id);
	catalog->forced_vendor = strcasecmp(name, "cloudfront") == 0 ? VENDOR_CLOUDFRONT
	    : strcasecmp(name, "iis") == 0                           ? VENDOR_IIS
	    : strcasecmp(name, "w3c") == 0                           ? VENDOR_W3C
								     : VENDOR_NONE;
	return catalog->forced != NULL || catalog->forced_vendor != VENDOR_NONE;
}

static bool
force(struct catalog *catalog, const char *text, struct error *error)
{
	struct format *format = new_format(catalog);

	if (force_named(catalog, text) && catalog->forced != NULL)
		return true;
	catalog->forced = format;
	format->name = text;
	format->dialect.vendor = catalog->forced_vendor;
	if (catalog->forced_vendor != VENDOR_NONE)
		return true;
	if (bytes_starts(bytes_of(text), BYTES(REGEX_PREFIX))) {
		format->name = "the format";
		format->family = FORMAT_REGEX;
		format->regex = catalog->regex = line_regex_compile(
		    &catalog->arena, &format->dialect, text + strlen(REGEX_PREFIX), error);
		return format->regex != NULL;
	}
	return strpbrk(text, "$%") != NULL
	    ? format_compile_pasted(format, &catalog->arena, text, error)
	    : fail_misuse(error, "unknown format '%s'; logsplit --formats lists them", text);
}

struct catalog *
catalog_new(struct format_options options, struct error *error)
{
	struct catalog *catalog = NEW(struct catalog);

	catalog->options = options;
	catalog->time.zone = options.zone;
	catalog->fields.copies = catalog->keys.copies = &catalog->arena;
	vocabulary_init(&catalog->vocabulary, &catalog->arena);
	builtin(catalog, BUILTIN_COMBINED);
	if (options.time_format != NULL)
		catalog->time.pattern =
		    time_pattern_compile(&catalog->arena, bytes_of(options.time_format), error);
	if ((options.time_format == NULL || catalog->time.pattern != NULL) &&
	    (options.format == NULL || force(catalog, options.format, error)))
		return catalog;
	catalog_free(catalog);
	return NULL;
}

void
catalog_free(struct catalog *catalog)
{
	vocabulary_free(&catalog->vocabulary);
	line_regex_free(catalog->regex);
	matcher_free(&catalog->matcher);
	dict_free(&catalog->fields);
	dict_free(&catalog->keys);
	free(catalog->by_key);
	arena_free(&catalog->arena);
	free(catalog);
}

char *
catalog_list(void)
{
	struct buffer list = { 0 };

	for (size_t i = 0; i < BUILTIN_COUNT; i++) {
		const size_t id = i <= BUILTIN_COMBINED ? BUILTIN_COMBINED - i : i;

		buffer_printf(&list, "%-12s%s\n", builtin_name(id), builtin_summary(id));
	}
	buffer_printf(&list,
	    "cloudfront  AWS CloudFront, with a #Fields line\n"
	    "iis         Microsoft IIS, with a #Fields line\n"
	    "w3c         other logs with a #Fields line\n");
	return list.data;
}

/* A log with times but no dates has them on the day of its #Date. */
static const struct format *
w3c_format(struct catalog *catalog, const struct recognition *known)
{
	const enum vendor vendor = catalog->forced_vendor > VENDOR_W3C ? catalog->forced_vendor
	    : known->is_iis                                            ? VENDOR_IIS
								       : VENDOR_W3C;
	const bool needs_day = memmem(known->fields.data, known->fields.size, "date", 4) == NULL &&
	    memmem(known->fields.data, known->fields.size, "timestamp", 9) == NULL;
	const int64_t key[] = { dict_find(&catalog->fields, known->fields), vendor,
		known->has_software, needs_day && known->has_day, needs_day ? known->midnight : 0 };
	size_t count = catalog->keys.count;
	const uint32_t id =
	    dict_intern(&catalog->keys, (struct bytes){ (const char *)key, sizeof(key) });

	if (id < count)
		return catalog->by_key[id];
	struct format *format = APPEND(catalog->by_key, count) = new_format(catalog);
	struct time_reading *time = ARENA_ARRAY(&catalog->arena, struct time_reading, 1);

	*time = (struct time_reading){ .has_day = true, .midnight = known->midnight };
	format->dialect.vendor = vendor;
	format->dialect.time = needs_day && known->has_day ? time : &time_in_utc;
	format_compile_w3c(format, &catalog->arena, known->fields, known->has_software);
	return format;
}

static void
read_date(struct recognition *known, struct bytes text)
{
	const struct field field = { .time = &time_in_utc };
	bool is_plain;
	const struct decimal instant =
	    notation_time.read_number(&field, line_content(text), &is_plain);

	known->has_day = instant.scale >= 0;
	if (known->has_day)
		known->midnight =
		    floor_divide(instant_seconds(instant), SECONDS_PER_DAY) * SECONDS_PER_DAY;
}

static void
read_directive(struct catalog *catalog, struct recognition *known, struct bytes line)
{
	const struct bytes name = bytes_cut(&line, ':');

	if (bytes_is(name, "#Fields")) {
		const uint32_t id = dict_intern(&catalog->fields, line);

		known->fields = catalog->fields.values[id];
	} else if (bytes_is(name, "#Software")) {
		known->has_software = true;
		known->is_iis = memmem(line.data, line.size, "Microsoft", 9) != NULL ||
		    memmem(line.data, line.size, "IIS", 3) != NULL;
	} else if (bytes_is(name, "#Date")) {
		read_date(known, line);
	}
}

/* The size of what precedes the first comment. */
static size_t
size_of_records(struct bytes lines)
{
	for (struct bytes rest = lines; bytes_has(rest, '#');) {
		const char *mark = bytes_end(bytes_cut(&rest, '#'));
		const char *newline = memrchr(lines.data, '\n', (size_t)(mark - lines.data));
		const char *line = newline != NULL ? newline + 1 : lines.data;

		if (line_content(bytes_between(line, mark)).size == 0)
			return (size_t)(line - lines.data);
		bytes_cut(&rest, '\n');
	}
	return lines.size;
}

struct sample_lines {
	size_t count;
	struct bytes lines[SAMPLE_LINES];
};

/* Stops before a W3C directive. */
static void
take_sample(struct bytes *rest, struct sample_lines *sample)
{
	sample->count = 0;
	for (struct bytes after = *rest; after.size > 0 && sample->count < SAMPLE_LINES;
	     *rest = after) {
		const struct bytes line = line_content(bytes_cut(&after, '\n'));

		if (bytes_starts(line, BYTES("#Fields:")) ||
		    bytes_starts(line, BYTES("#Software:")) || bytes_starts(line, BYTES("#Date:")))
			return;
		if (!line_is_comment(line))
			sample->lines[sample->count++] = line;
	}
}

static bool
is_addresses(struct bytes text)
{
	for (size_t i = 0; i < text.size; i++)
		if (strchr("0123456789abcdefABCDEF.:, Xx", text.data[i]) == NULL)
			return bytes_is(text, "-");
	return bytes_has(text, ':') ||
	    (bytes_has(text, '.') &&
		memchr(text.data, '.', text.size) != memrchr(text.data, '.', text.size));
}

/* The formats that extend combined fit its lines too, but only lines that use them speak for them.
 */
static bool
speaks_for(struct catalog *catalog, size_t id, struct bytes line)
{
	struct matcher *matcher = &catalog->matcher;
	const struct format *format = builtin(catalog, id);

	matcher_mark(matcher, format, line);
	if (!(id == BUILTIN_JSON ? match_json_syntax : matcher_match)(matcher, line))
		return false;
	for (size_t i = 0; id < BUILTIN_COMBINED && i < matcher->nspans; i++) {
		const struct span span = matcher->spans[i];

		if (strcmp(span.field->column, "duration") == 0)
			return id == BUILTIN_INGRESS || bytes_ends(span.text, BYTES("ms"));
		if (strcmp(span.field->column, "forwarded_for") == 0)
			return is_addresses(span.text);
	}
	return id >= BUILTIN_COMBINED;
}

/* Gives up as soon as fewer than the least can be reached. */
static size_t
count_votes(struct catalog *catalog, size_t id, const struct sample_lines *sample, size_t least)
{
	size_t votes = 0;

	for (size_t i = 0; i < sample->count && votes + sample->count - i >= least; i++)
		votes += speaks_for(catalog, id, sample->lines[i]);
	return votes >= least ? votes : 0;
}

/* Gives the number of lines that fit the winner. */
static size_t
hold_vote(struct catalog *catalog, const struct sample_lines *sample, size_t *winner)
{
	size_t most = 0;

	for (size_t i = BUILTIN_COMBINED; i < BUILTIN_COUNT && most < sample->count; i++) {
		/* Starting with the likeliest spares trying the rest. */
		const size_t id =
		    *sample->lines[0].data == '{' ? BUILTIN_JSON + BUILTIN_COMBINED - i : i;
		const size_t votes = count_votes(catalog, id, sample, most + 1);

		*winner = votes > most ? id : *winner;
		most = MAX(most, votes);
	}
	/* Early ingress-nginx does not start as combined does. */
	for (size_t id = 0; id < BUILTIN_COMBINED && (most == 0 || *winner == BUILTIN_COMBINED);
	     id++) {
		const size_t votes = count_votes(catalog, id, sample, most / 2 + 1);

		*winner = votes > 0 ? id : *winner;
		most = MAX(most, votes);
	}
	return most;
}

static const struct format *
closest_format(struct catalog *catalog, struct bytes line)
{
	size_t closest = BUILTIN_COMBINED, reached = 0;

	for (size_t id = BUILTIN_COMBINED; id < BUILTIN_COUNT; id++) {
		/* Any line gets through a few words of any format. */
		if (!speaks_for(catalog, id, line) &&
		    (id == BUILTIN_COMBINED ||
			catalog->matcher.failed_at > reached + COMMON_TIME_BYTES ||
			(id == BUILTIN_JSON && *line.data == '{'))) {
			closest = id;
			reached = catalog->matcher.failed_at;
		}
	}
	return builtin(catalog, closest);
}

/* Gives the size of the lines that precede a directive, if that comes before any that fit. */
static size_t
detect(struct catalog *catalog, struct recognition *known, struct bytes lines)
{
	struct sample_lines sample;
	struct bytes rest = lines;
	size_t winner = BUILTIN_COMBINED;

	for (take_sample(&rest, &sample); sample.count > 0; take_sample(&rest, &sample)) {
		const size_t votes =
		    catalog->forced == NULL ? hold_vote(catalog, &sample, &winner) : 0;

		if (votes > 0) {
			/* A live log may start with a few lines in another format. */
			known->nfitting =
			    (builtin(catalog, winner) == known->format ? known->nfitting : 0) +
			    (uint32_t)votes;
			known->format = builtin(catalog, winner);
			known->fits_nothing = false;
			return sample.count < SAMPLE_LINES && rest.size > 0 ? lines.size - rest.size
									    : lines.size;
		}
		if (known->format == NULL) {
			known->format = catalog->forced != NULL
			    ? catalog->forced
			    : closest_format(catalog, sample.lines[0]);
			known->fits_nothing = catalog->forced == NULL;
		}
	}
	known->fits_nothing &= rest.size == 0;
	return lines.size - rest.size;
}

bool
recognition_is_settled(const struct recognition *known)
{
	return known->nfitting >= SAMPLE_LINES / 2;
}

size_t
catalog_recognize(struct catalog *catalog, struct recognition *known, struct bytes lines)
{
	struct bytes rest = lines;

	if (catalog->forced != NULL && catalog->forced_vendor == VENDOR_NONE) {
		known->format = catalog->forced;
		known->nfitting = SAMPLE_LINES;
	}
	if (recognition_is_settled(known))
		return lines.size;
	for (struct bytes after = rest; after.size > 0; rest = after) {
		const struct bytes line = line_content(bytes_cut(&after, '\n'));

		if (!line_is_comment(line))
			break;
		read_directive(catalog, known, line);
	}
	if (known->fields.data == NULL)
		return lines.size - rest.size + detect(catalog, known, rest);
	known->format = w3c_format(catalog, known);
	known->fits_nothing = false;
	return lines.size - rest.size + size_of_records(rest);
}
