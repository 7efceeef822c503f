#include "log/recognition.h"

/* So many lines choose a format: well more than the stray ones with which a log may start. */
enum { SAMPLE_LINES = 64 };

enum { SAYS_FIELDS = 1, SAYS_SOFTWARE = 2, SAYS_DATE = 4, SAYS_VERSION = 8 };

/* 0 if the line is no W3C directive. */
static unsigned
directive_of(struct bytes line)
{
	static const char names[][12] = { "#Fields:", "#Software:", "#Date:", "#Version:" };

	for (unsigned i = 0; i < COUNT_OF(names); i++)
		if (bytes_starts(line, bytes_of(names[i])))
			return 1U << i;
	return 0;
}

static bool
read_seconds(const struct field *field, struct bytes text, int64_t *seconds)
{
	bool is_plain;
	const struct decimal reading = notation_time.read_number(field, text, &is_plain);

	if (reading.scale >= 0)
		*seconds = instant_seconds(reading);
	return reading.scale >= 0;
}

/* It is read as the clock showed it: the zone is applied to each row's time. */
static void
read_date(struct recognition *known, struct bytes text)
{
	const struct time_reading given = {
		.pattern = catalog_usual(known->catalog)->dialect.time->pattern
	};

	known->header.has_day =
	    read_seconds(&(struct field){ .time = &given }, text, &known->dated) ||
	    read_seconds(&(struct field){ .time = &time_in_utc }, text, &known->dated);
	known->latest = known->dated;
}

static void
read_directive(struct recognition *known, struct bytes line)
{
	struct w3c_header *header = &known->header;
	const unsigned says = directive_of(line);

	/* One that comes again starts another header: the last log had no records. */
	known->run = (known->run & says) != 0 ? says : known->run | says;
	bytes_cut(&line, ':');
	if (says == SAYS_FIELDS) {
		known->has_fields = true;
		header->fields = catalog_number_fields(known->catalog, line);
	} else if (says == SAYS_SOFTWARE) {
		header->has_software = true;
		header->is_iis = memmem(line.data, line.size, "Microsoft", 9) != nullptr ||
		    memmem(line.data, line.size, "IIS", 3) != nullptr;
	} else if (says == SAYS_DATE) {
		read_date(known, line_content(line));
	}
	/* Unlike a lone #Fields, a header may be another log's, and inherits nothing. */
	if ((known->run & SAYS_FIELDS) != 0 && known->run != SAYS_FIELDS) {
		header->has_software &= (known->run & SAYS_SOFTWARE) != 0;
		header->is_iis &= header->has_software;
		header->has_day &= (known->run & SAYS_DATE) != 0;
	}
}

static bool
fits(struct matcher *matcher, const struct format *format, struct bytes line)
{
	matcher_mark(matcher, format, line);
	return (format->family == FORMAT_JSON ? match_json_syntax : matcher_match)(matcher, line);
}

static int64_t
midnight_before(int64_t seconds)
{
	return floor_divide(seconds, SECONDS_PER_DAY) * SECONDS_PER_DAY;
}

/* A clock that falls far back has passed midnight, but a late line may be from just before it. */
static int64_t
follow_clock(const struct recognition *known, struct bytes line)
{
	enum { MOST_BACK = SECONDS_PER_DAY / 2, MOST_FORWARD = SECONDS_PER_DAY - 3600 };
	const struct matcher *matcher = known->matcher;
	const size_t nspans = fits(known->matcher, known->format, line) ? matcher->nspans : 0;
	const int64_t midnight = midnight_before(known->latest);
	int64_t time;

	for (const struct span *span = matcher->spans; span < matcher->spans + nspans; span++) {
		if (span->field->part != PART_CLOCK ||
		    !read_seconds(span->field, span->text, &time))
			continue;
		time += midnight;
		if (time < known->latest - MOST_BACK)
			return time + SECONDS_PER_DAY;
		return time > known->latest + MOST_FORWARD && midnight > known->dated
		    ? time - SECONDS_PER_DAY
		    : time;
	}
	return known->latest;
}

/* The size of the records that precede a comment or another day. */
static size_t
size_of_day(struct recognition *known, struct bytes lines)
{
	struct bytes rest = lines;

	for (struct bytes after = rest; after.size > 0; rest = after) {
		const struct bytes line = line_content(bytes_cut(&after, '\n'));

		if (line_is_comment(line))
			break;
		const int64_t time = follow_clock(known, line);
		if (rest.size < lines.size && midnight_before(time) != known->midnight)
			break;
		known->latest = time;
		known->midnight = midnight_before(time);
	}
	return lines.size - rest.size;
}

/* The size of what precedes the first comment. */
static size_t
size_of_records(struct bytes lines)
{
	for (struct bytes rest = lines; bytes_has(rest, '#');) {
		const char *mark = bytes_end(bytes_cut(&rest, '#'));
		const char *newline = memrchr(lines.data, '\n', (size_t)(mark - lines.data));
		const char *line = newline != nullptr ? newline + 1 : lines.data;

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

/* Stops before a W3C directive. False if the lines ran out first. */
static bool
take_sample(struct bytes *rest, struct sample_lines *sample)
{
	sample->count = 0;
	for (struct bytes after = *rest; after.size > 0 && sample->count < SAMPLE_LINES;
	    *rest = after) {
		const struct bytes line = line_content(bytes_cut(&after, '\n'));

		if (directive_of(line) != 0)
			return true;
		if (!line_is_comment(line))
			sample->lines[sample->count++] = line;
	}
	return sample->count == SAMPLE_LINES;
}

/* The formats that extend combined fit its lines too, but only lines that use them speak for them.
 */
static bool
speaks_for(struct recognition *known, size_t id, struct bytes line)
{
	const struct matcher *matcher = known->matcher;

	if (!fits(known->matcher, catalog_builtin(known->catalog, id), line))
		return false;
	for (size_t i = 0; id < BUILTIN_COMBINED && i < matcher->nspans; i++) {
		const struct span span = matcher->spans[i];

		if (strcmp(span.field->column, "duration") == 0)
			return id == BUILTIN_INGRESS || bytes_ends(span.text, BYTES("ms"));
	}
	return id >= BUILTIN_COMBINED;
}

/* Gives up as soon as fewer than the least can be reached. */
static size_t
count_votes(struct recognition *known, size_t id, const struct sample_lines *sample, size_t least)
{
	size_t votes = 0;

	for (size_t i = 0; i < sample->count && votes + sample->count - i >= least; i++)
		votes += speaks_for(known, id, sample->lines[i]);
	return votes >= least ? votes : 0;
}

/* Gives the number of lines that fit the winner. */
static size_t
hold_vote(struct recognition *known, const struct sample_lines *sample, size_t *winner)
{
	size_t most = 0;

	for (size_t i = BUILTIN_COMBINED; i < BUILTIN_COUNT && most < sample->count; i++) {
		/* Starting with the likeliest spares trying the rest. */
		const size_t id =
		    *sample->lines[0].data == '{' ? BUILTIN_JSON + BUILTIN_COMBINED - i : i;
		const size_t votes = count_votes(known, id, sample, most + 1);

		*winner = votes > most ? id : *winner;
		most = MAX(most, votes);
	}
	/* Early ingress-nginx does not start as combined does. */
	for (size_t id = 0; id < BUILTIN_MAIN && (most == 0 || *winner == BUILTIN_COMBINED); id++) {
		const size_t votes = count_votes(known, id, sample, most / 2 + 1);

		*winner = votes > 0 ? id : *winner;
		most = MAX(most, votes);
	}
	return most;
}

static const struct format *
closest_format(struct recognition *known, struct bytes line)
{
	size_t closest = BUILTIN_COMBINED, reached = 0;

	for (size_t id = BUILTIN_COMBINED; id < BUILTIN_COUNT; id++) {
		/* Any line gets through a few words of any format. */
		if (!speaks_for(known, id, line) &&
		    (id == BUILTIN_COMBINED ||
			known->matcher->failed_at > reached + COMMON_TIME_BYTES ||
			(id == BUILTIN_JSON && *line.data == '{'))) {
			closest = id;
			reached = known->matcher->failed_at;
		}
	}
	return catalog_builtin(known->catalog, closest);
}

/* Takes samples up to the first in which some line fits. A vote holds for its own sample alone. */
static size_t
detect(struct recognition *known, struct bytes lines, bool may_wait)
{
	const struct format *forced = catalog_forced(known->catalog);
	struct sample_lines sample;
	struct bytes rest = lines;
	size_t winner = BUILTIN_COMBINED;

	for (;;) {
		const size_t earlier = lines.size - rest.size;

		if (!take_sample(&rest, &sample) && sample.count > 0 && may_wait)
			return earlier;
		if (sample.count == 0)
			break;
		known->run = 0;
		const size_t votes = forced == nullptr ? hold_vote(known, &sample, &winner) : 0;
		if (votes > 0) {
			const struct format *format = catalog_builtin(known->catalog, winner);

			known->nfitting =
			    (format == known->format ? known->nfitting : 0) + (uint32_t)votes;
			known->format = format;
			known->fits_nothing = false;
			return lines.size - (recognition_is_settled(known) ? 0 : rest.size);
		}
		if (known->format == nullptr) {
			known->format =
			    forced != nullptr ? forced : closest_format(known, sample.lines[0]);
			known->fits_nothing = forced == nullptr;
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
recognition_take(struct recognition *known, struct bytes lines, bool may_wait)
{
	const struct format *forced = catalog_forced(known->catalog);
	struct bytes rest = lines;

	if (forced != nullptr && forced->dialect.vendor == VENDOR_NONE) {
		known->format = forced;
		known->nfitting = SAMPLE_LINES;
	}
	if (recognition_is_settled(known))
		return lines.size;
	for (struct bytes after = rest; after.size > 0; rest = after) {
		const struct bytes line = line_content(bytes_cut(&after, '\n'));

		if (!line_is_comment(line))
			break;
		read_directive(known, line);
	}
	if (!known->has_fields)
		return lines.size - rest.size + detect(known, rest, may_wait);
	if (rest.size > 0)
		known->run = 0;
	known->format = catalog_w3c(known->catalog, known->header);
	known->fits_nothing = false;
	return lines.size - rest.size +
	    (known->format->day != nullptr ? size_of_day(known, rest) : size_of_records(rest));
}

void
recognition_follow(struct recognition *known, struct bytes line)
{
	const struct bytes content = line_content(line);

	if (line_is_comment(content))
		read_directive(known, content);
	else if (known->has_fields)
		recognition_take(known, line, false);
	else
		known->run = 0;
}
