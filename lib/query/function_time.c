/* The functions of times: buckets, epoch and strftime. */
#include <time.h>

#include "base/escape.h"
#include "query/function.h"

#define CONVERSIONS "aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%"
#define CONVERSIONS_WITH_SECONDS "crsSTX"
#define CONVERSION_FLAGS "-_0^"

enum { CONVERSION_MOST_BYTES = 64 };

bool
prepare_bucket(struct expr *call, struct error *error)
{
	const struct expr *width = call->operands[1];

	return (width->literal.fits[DOMAIN_NUMBER] &&
		   !bytes_ends(width->literal.written, BYTES("M")) &&
		   bucketing_of_width(width->literal.keys[DOMAIN_NUMBER], &call->bucketing)) ||
	    excerpt_fail(width->place, error,
		"a width is whole days, whole seconds less than a day, or milliseconds that divide "
		"a second: 7d, 5m, 100ms");
}

/* Where a column holds times as numbers, the first value from code on that leaves the bucket. */
static uint32_t
end_of_run(const struct values *values, uint32_t code, struct bucket bucket, uint8_t scale)
{
	if (values->form != FORM_TIME || values->scale < scale)
		return code;
	const int128 factor = powers_of_ten[values->scale - scale];
	const int64_t start = (int64_t)MAX(bucket.start * factor, -INT64_MAX);
	const int64_t until = (int64_t)MIN(bucket.until * factor, INT64_MAX);

	while (
	    code < values->count && values->numbers[code] >= start && values->numbers[code] < until)
		code++;
	return code;
}

/* Logs are nearly in order, so a bucket is worked out once for each run of values in it. */
static bool
bucket_runs(const struct expr *call, struct bucketing bucketing, const struct view *view,
    const struct column *subject, struct values *result)
{
	const struct values *values = &subject->values;
	const uint8_t scale = bucketing_scale(bucketing);
	struct clock reading = expr_reading_clock(call, subject->type),
		     clock = { .zone = call->zone };
	int64_t *starts = ARENA_ARRAY(view->arena, int64_t, values->count);
	uint32_t *runs = ARENA_ARRAY(view->arena, uint32_t, values->count), nruns = 0;
	struct bucket bucket = { 0 };

	for (uint32_t code = 0; code < values->count;) {
		struct decimal instant;
		bool is_missing;

		if (!function_read(call, view, subject, code, &reading, &instant, &is_missing))
			return false;
		uint32_t end = code + 1;
		if (!is_missing) {
			struct decimal whole = instant;

			if (!decimal_rescale(&whole, scale) || whole.units < bucket.start ||
			    whole.units >= bucket.until)
				bucket = bucket_of(bucketing, &clock, instant);
			end = end_of_run(values, end, bucket, scale);
		}
		const int64_t start = is_missing ? NUMBER_MISSING : bucket.start;
		if (nruns == 0 || starts[nruns - 1] != start)
			starts[nruns++] = start;
		while (code < end)
			runs[code++] = nruns - 1;
	}
	*result = (struct values){ .form = FORM_TIME,
		.scale = scale,
		.digits = scale,
		.count = nruns,
		.numbers = starts,
		.codes = runs };
	values_make_distinct(view->arena, result, values->count);
	if (values->codes != nullptr) {
		uint32_t *codes = ARENA_ARRAY(view->arena, uint32_t, view->rows);
		const uint32_t *by_value = result->codes;

		for (size_t row = 0, rows = view->rows; row < rows; row++)
			codes[row] = by_value[values->codes[row]];
		result->codes = codes;
	}
	return true;
}

/* Runs of one second are too short to pay, and no zone changes where a second starts. */
static struct values
whole_seconds(struct arena *arena, const struct values *values)
{
	struct values result = *values;

	if (values->scale == 0)
		return result;
	int64_t *seconds = ARENA_ARRAY(arena, int64_t, values->count);
	const int64_t second = powers_of_ten[values->scale];
	for (uint32_t code = 0; code < values->count; code++)
		seconds[code] = value_is_missing(values, code)
		    ? NUMBER_MISSING
		    : floor_divide(values->numbers[code], second);
	result.numbers = seconds;
	result.scale = result.digits = 0;
	result.distinct = false;
	return result;
}

bool
apply_bucket(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	const struct bucketing bucketing = call->bucketing;

	if (bucketing.unit != BUCKET_SECONDS || bucketing.width > 1 ||
	    subject->values.form != FORM_TIME)
		return bucket_runs(call, bucketing, view, subject, result);
	*result = whole_seconds(view->arena, &subject->values);
	return true;
}

bool
apply_epoch(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	const struct values *values = &subject->values;
	struct clock clock = expr_reading_clock(call, subject->type);

	if (values->form == FORM_TIME) {
		*result = *values;
		result->form = FORM_NUMBER;
		return true;
	}
	struct bytes *texts = ARENA_ARRAY(view->arena, struct bytes, values->count);
	for (uint32_t code = 0; code < values->count; code++) {
		struct decimal instant;
		bool is_missing;

		if (!function_read(call, view, subject, code, &clock, &instant, &is_missing))
			return false;
		char *to = arena_reserve(view->arena, DECIMAL_MOST_BYTES);
		texts[code] = arena_keep(
		    view->arena, is_missing ? to : decimal_format(to, instant, instant.scale));
	}
	*result = values_mapped(values, texts);
	return true;
}

/* The size of the conversion that starts the format, or 0 if it is none that is known. */
static size_t
conversion_size(struct bytes format)
{
	const bool has_flag = format.size > 1 && bytes_has(BYTES(CONVERSION_FLAGS), format.data[1]);
	const size_t letter = has_flag ? 2 : 1;

	return letter < format.size && bytes_has(BYTES(CONVERSIONS), format.data[letter])
	    ? letter + 1
	    : 0;
}

/* Also finds for how many seconds the text stays the same. */
bool
prepare_strftime(struct expr *call, struct error *error)
{
	call->integers[0] = 60;
	for (struct bytes format = call->operands[1]->literal.raw; format.size > 0;) {
		const size_t size = format.data[0] == '%' ? conversion_size(format) : 1;

		if (size == 0)
			return excerpt_fail(call->operands[1]->place, error,
			    "unknown conversion '%.*s'", (int)MIN(format.size, 2), format.data);
		if (size > 1 && bytes_has(BYTES(CONVERSIONS_WITH_SECONDS), format.data[size - 1]))
			call->integers[0] = 1;
		format = bytes_after(format, size);
	}
	return true;
}

/* The C library would take %s and %Z from a zone of its own. */
static char *
convert(char *to, struct bytes conversion, const struct tm *reading, int64_t instant)
{
	const char letter = conversion.data[conversion.size - 1];
	char format[4] = { 0 };

	if (letter == 's')
		return decimal_format(to, (struct decimal){ instant, 0 }, 0);
	if (letter == 'Z' && reading->tm_gmtoff == 0)
		return mempcpy(to, "UTC", 3);
	if (letter == 'Z')
		conversion = BYTES("%z");
	memcpy(format, conversion.data, conversion.size);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
	return to + strftime(to, CONVERSION_MOST_BYTES, format, reading);
#pragma GCC diagnostic pop
}

static struct tm
read_clock(struct clock *clock, int64_t instant)
{
	enum { THURSDAY = 4 };
	const int32_t offset = clock_offset(clock, instant);
	const struct civil civil = civil_from_seconds(instant + offset);
	const int64_t day = floor_divide(instant + offset, SECONDS_PER_DAY);
	const int64_t new_year =
	    civil_to_seconds((struct civil){ .year = civil.year, .month = 1, .day = 1 });

	return (struct tm){ .tm_year = civil.year - 1900,
		.tm_mon = civil.month - 1,
		.tm_mday = civil.day,
		.tm_hour = civil.hour,
		.tm_min = civil.minute,
		.tm_sec = civil.second,
		.tm_wday = (int)((day % 7 + 7 + THURSDAY) % 7),
		.tm_yday = (int)(day - new_year / SECONDS_PER_DAY),
		.tm_gmtoff = offset,
		.tm_zone = "UTC" };
}

static struct bytes
format_time(struct arena *arena, struct bytes format, struct clock *clock, int64_t instant)
{
	const struct tm reading = read_clock(clock, instant);
	char *to = arena_reserve(arena, format.size * CONVERSION_MOST_BYTES);

	for (size_t size; format.size > 0; format = bytes_after(format, size)) {
		size = format.data[0] == '%' ? conversion_size(format) : 1;
		if (size > 1)
			to = convert(to, (struct bytes){ format.data, size }, &reading, instant);
		else
			*to++ = format.data[0];
	}
	return escape(arena, arena_keep(arena, to));
}

bool
apply_strftime(
    const struct expr *call, const struct view *view, struct column *subject, struct values *result)
{
	const struct bucketing unchanging = { BUCKET_SECONDS, (int32_t)call->integers[0] };
	const struct bytes format = call->operands[1]->literal.raw;
	struct clock clock = { .zone = call->zone };
	struct values starts;

	if (!bucket_runs(call, unchanging, view, subject, &starts))
		return false;
	struct bytes *texts = ARENA_ARRAY(view->arena, struct bytes, starts.count);
	for (uint32_t code = 0; code < starts.count; code++)
		texts[code] = value_is_missing(&starts, code)
		    ? BYTES("")
		    : format_time(view->arena, format, &clock, starts.numbers[code]);
	*result = values_mapped(&starts, texts);
	return true;
}
