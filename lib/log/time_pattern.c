#include "log/time_pattern.h"

#include <strings.h>

#include "base/buffer.h"

enum { NAME_BYTES = 10, SHORT_NAME = 3, EPOCH_DIGITS = 10 };

static const char months[12][NAME_BYTES] = { "January", "February", "March", "April", "May", "June",
	"July", "August", "September", "October", "November", "December" };
static const char weekdays[7][NAME_BYTES] = { "Thursday", "Friday", "Saturday", "Sunday", "Monday",
	"Tuesday", "Wednesday" };
static const char halves[2][NAME_BYTES] = { "AM", "PM" };

int32_t
month_of_name(const char *name)
{
	const uint32_t letters = 0xffffff, wanted = load_u32(name) & letters;

	for (int32_t month = 0; month < 12; month++)
		if ((load_u32(months[month]) & letters) == wanted)
			return month + 1;
	return 0;
}

const char *
month_name(int32_t month)
{
	return months[month - 1];
}

static const char *
shorthand(char letter)
{
	switch (letter) {
	case 'T':
		return "%H:%M:%S";
	case 'R':
		return "%H:%M";
	case 'F':
		return "%Y-%m-%d";
	case 'D':
		return "%m/%d/%y";
	case 'h':
		return "%b";
	case 'L':
	case 'N':
		return "%f";
	default:
		return nullptr;
	}
}

static bool
has_any(const struct buffer *pattern, const char *letters)
{
	for (size_t at = 0; at + 1 < pattern->size; at++)
		if (pattern->data[at] == '%' && strchr(letters, pattern->data[++at]) != nullptr)
			return true;
	return false;
}

const char *
time_pattern_compile(struct arena *arena, struct bytes pattern, struct error *error)
{
	struct buffer full = { 0 };
	const char *problem = nullptr;

	for (size_t at = 0; at < pattern.size; at++) {
		if (pattern.data[at] != '%') {
			buffer_add_byte(&full, pattern.data[at]);
			continue;
		}
		/* Neither padding nor width makes a difference to reading. */
		while (++at < pattern.size && strchr("-_:0123456789", pattern.data[at]) != nullptr)
			continue;
		const char letter = (char)(at < pattern.size ? pattern.data[at] : '?');
		if (shorthand(letter) != nullptr)
			buffer_add(&full, bytes_of(shorthand(letter)));
		else if (strchr("YymbBdeaAHIpMSfszZ%", letter) != nullptr)
			buffer_printf(&full, "%%%c", letter);
		else
			problem =
			    "may use only %Y %y %m %b %B %d %e %a %A %H %I %p %M %S %f %s %z %Z "
			    "%T %R %F and %D";
	}
	if (problem == nullptr && !has_any(&full, "s") &&
	    !(has_any(&full, "Yy") && has_any(&full, "mbB") && has_any(&full, "de")))
		problem = "must give the year, the month and the day";
	if (problem == nullptr && has_any(&full, "I") && !has_any(&full, "p"))
		problem = "needs %p to go with %I";
	if (problem == nullptr && full.size > TIME_PATTERN_MOST_BYTES)
		problem = "is too long";
	const char *compiled = arena_string(arena, buffer_bytes(&full));
	buffer_free(&full);
	if (problem != nullptr)
		error_format(
		    error, EXIT_MISUSE, "the time format '%.*s' %s", BYTES_SHOWN(pattern), problem);
	return problem == nullptr ? compiled : nullptr;
}

static bool
is_of_date(char letter)
{
	return strchr("YymbBdeaA", letter) != nullptr;
}

void
time_pattern_halve(struct arena *arena, const char *pattern, const char **date, const char **clock)
{
	const char *at = strchr(pattern, '%'), *next;

	if (strstr(pattern, "%s") != nullptr)
		return;
	while ((next = strchr(at + 2, '%')) != nullptr && is_of_date(next[1]) == is_of_date(at[1]))
		at = next;
	if (next == nullptr) {
		*date = pattern;
		return;
	}
	/* What stands between the two belongs to neither, but for the likes of the dot in
	 * "5.3.2024. 10:00". */
	const char *space = memchr(at + 2, ' ', (size_t)(next - at - 2));
	*(is_of_date(at[1]) ? date : clock) =
	    arena_string(arena, bytes_between(pattern, space != nullptr ? space : at + 2));
	*(is_of_date(at[1]) ? clock : date) = next;
}

struct scanner {
	struct bytes rest;
	struct scanned_time *time;
	struct civil clock;
	int32_t half; /* of the day, or -1 on a 24-hour clock */
	int64_t epoch;
	struct decimal fraction;
};

static void
note(struct scanner *scanner, struct bytes exact)
{
	struct scanned_time *time = scanner->time;

	memcpy(time->exact + time->exact_size, exact.data, exact.size);
	time->exact_size += exact.size;
}

static void
take_literal(struct scanner *scanner, size_t size)
{
	note(scanner, (struct bytes){ scanner->rest.data, size });
	scanner->rest = bytes_after(scanner->rest, size);
}

static size_t
take_digits(struct scanner *scanner, size_t most, int64_t *number)
{
	size_t size = 0;

	for (*number = 0;
	    size < MIN(most, scanner->rest.size) && is_digit(scanner->rest.data[size]); size++)
		*number = *number * 10 + (scanner->rest.data[size] - '0');
	scanner->rest = bytes_after(scanner->rest, size);
	return size;
}

static bool
take_number(struct scanner *scanner, char letter, int32_t *part)
{
	const bool is_padded = letter == 'e' && bytes_starts(scanner->rest, BYTES(" "));
	int64_t number;

	scanner->rest = bytes_after(scanner->rest, is_padded);
	const size_t size = take_digits(scanner, letter == 'Y' ? 4 : 2, &number);
	*part = (int32_t)number;
	note(scanner, size == 1 && !is_padded ? BYTES("%-") : BYTES("%"));
	note(scanner, (struct bytes){ &letter, 1 });
	return letter == 'Y' ? size == 4 : size > 0;
}

static bool
take_name(struct scanner *scanner, const char (*names)[NAME_BYTES], int32_t count, char letter,
    int32_t *index)
{
	for (*index = 0; *index < count; ++*index) {
		const char *name = names[*index];
		const size_t size = letter == 'a' || letter == 'b' ? SHORT_NAME : strlen(name);

		if (size <= scanner->rest.size &&
		    strncasecmp(scanner->rest.data, name, size) == 0) {
			scanner->rest = bytes_after(scanner->rest, size);
			note(scanner, (struct bytes){ (const char[]){ '%', letter }, 2 });
			return true;
		}
	}
	return false;
}

static bool
take_fraction(struct scanner *scanner)
{
	int64_t units, beyond;
	const size_t size = take_digits(scanner, INSTANT_MOST_DIGITS, &units);

	take_digits(scanner, INSTANT_MOST_DIGITS, &beyond);
	scanner->fraction = (struct decimal){ units, (int32_t)size };
	note(scanner, BYTES("%f"));
	return size > 0;
}

static bool
take_offset(struct scanner *scanner, bool may_have_space)
{
	const size_t space = may_have_space && bytes_starts(scanner->rest, BYTES(" "));
	const struct bytes rest = bytes_after(scanner->rest, space);
	struct scanned_time *time = scanner->time;
	size_t size = bytes_starts(rest, BYTES("UTC")) || bytes_starts(rest, BYTES("GMT")) ? 3 : 0;

	for (size_t tried = MIN(rest.size, strlen("+05:30")); size == 0 && tried > 0; tried--)
		if (zone_parse_offset((struct bytes){ rest.data, tried }, &time->offset))
			size = tried;
	if (size > 0)
		take_literal(scanner, space + size);
	time->has_offset |= size > 0;
	return size > 0;
}

static bool
take_seconds(struct scanner *scanner, const char *following)
{
	if (!take_number(scanner, 'S', &scanner->clock.second))
		return false;
	const struct bytes rest = scanner->rest;
	if (rest.size < 2 || (*rest.data != '.' && *rest.data != ',') || !is_digit(rest.data[1]) ||
	    *following == *rest.data)
		return true;
	take_literal(scanner, 1);
	return take_fraction(scanner);
}

static bool
take_directive(struct scanner *scanner, const char *letter)
{
	struct civil *clock = &scanner->clock;
	int32_t index;
	bool good;

	switch (*letter) {
	case 'Y':
		return take_number(scanner, *letter, &clock->year);
	case 'y':
		good = take_number(scanner, *letter, &clock->year);
		clock->year += clock->year < 69 ? 2000 : 1900;
		return good;
	case 'm':
		return take_number(scanner, *letter, &clock->month);
	case 'b':
	case 'B':
		good = take_name(scanner, months, 12, *letter, &index);
		clock->month = index + 1;
		return good;
	case 'd':
	case 'e':
		return take_number(scanner, *letter, &clock->day);
	case 'a':
	case 'A':
		return take_name(scanner, weekdays, 7, *letter, &index);
	case 'p':
		return take_name(scanner, halves, 2, *letter, &scanner->half);
	case 'H':
	case 'I':
		return take_number(scanner, *letter, &clock->hour);
	case 'M':
		return take_number(scanner, *letter, &clock->minute);
	case 'S':
		return take_seconds(scanner, letter + 1);
	case 'f':
		return take_fraction(scanner);
	case 's':
		note(scanner, BYTES("%s"));
		scanner->time->has_offset = true;
		return take_digits(scanner, EPOCH_DIGITS, &scanner->epoch) > 0;
	case '%':
		note(scanner, BYTES("%"));
		good = bytes_starts(scanner->rest, BYTES("%"));
		take_literal(scanner, good);
		return good;
	default:
		return take_offset(scanner, *letter == 'o') || *letter == 'o';
	}
}

size_t
time_pattern_scan(const char *pattern, struct bytes text, struct scanned_time *time)
{
	struct scanner scanner = { text, time, { 1970, 1, 1, 0, 0, 0 }, .half = -1 };

	time->has_offset = false;
	time->offset = 0;
	time->exact_size = 0;
	for (; *pattern != '\0'; pattern++) {
		if (*pattern != '%' && scanner.rest.size > 0 && *scanner.rest.data == *pattern)
			take_literal(&scanner, 1);
		else if (*pattern != '%' || !take_directive(&scanner, ++pattern))
			return 0;
	}
	if (scanner.half >= 0 && scanner.clock.hour <= 12)
		scanner.clock.hour = scanner.clock.hour % 12 + 12 * scanner.half;
	if (!civil_is_valid(scanner.clock))
		return 0;
	if (scanner.epoch > 0)
		time->offset = 0;
	time->reading = scanner.fraction;
	time->reading.units += (int128)(civil_to_seconds(scanner.clock) + scanner.epoch) *
	    powers_of_ten[scanner.fraction.scale];
	return text.size - scanner.rest.size;
}

static char *
put_number(char *to, int32_t number, char padding)
{
	if (number < 10 && padding != '\0')
		*to++ = padding;
	return decimal_format_unsigned(to, (uint64_t)number);
}

static char *
put_fraction(char *to, struct decimal reading)
{
	int64_t units = (int64_t)(reading.units -
	    (int128)instant_seconds(reading) * powers_of_ten[reading.scale]);

	for (int32_t i = reading.scale; i-- > 0; units /= 10)
		to[i] = (char)('0' + units % 10);
	return to + reading.scale;
}

static char *
put_directive(char *to, char letter, char padding, struct civil clock, struct decimal reading)
{
	const char *name;

	switch (letter) {
	case 'Y':
		return put_two_digits(put_two_digits(to, clock.year / 100), clock.year % 100);
	case 'y':
		return put_number(to, clock.year % 100, padding);
	case 'm':
		return put_number(to, clock.month, padding);
	case 'd':
	case 'e':
		return put_number(
		    to, clock.day, (char)(letter == 'e' && padding != '\0' ? ' ' : padding));
	case 'H':
		return put_number(to, clock.hour, padding);
	case 'I':
		return put_number(to, (clock.hour + 11) % 12 + 1, padding);
	case 'M':
		return put_number(to, clock.minute, padding);
	case 'S':
		return put_number(to, clock.second, padding);
	case 'f':
		return put_fraction(to, reading);
	case 's':
		return decimal_format(to, (struct decimal){ instant_seconds(reading), 0 }, 0);
	case 'p':
		return mempcpy(to, halves[clock.hour / 12], 2);
	case 'b':
	case 'B':
		name = month_name(clock.month);
		break;
	case 'a':
	case 'A':
		name =
		    weekdays[(floor_divide(instant_seconds(reading), SECONDS_PER_DAY) % 7 + 7) % 7];
		break;
	default:
		*to = letter;
		return to + 1;
	}
	return mempcpy(to, name, letter >= 'a' ? SHORT_NAME : strlen(name));
}

struct bytes
time_pattern_write(struct arena *arena, struct bytes pattern, struct decimal reading)
{
	const struct civil clock = civil_from_seconds(instant_seconds(reading));
	char *to = arena_reserve(arena, NAME_BYTES * pattern.size);

	for (size_t at = 0; at < pattern.size; at++) {
		if (pattern.data[at] != '%' || at + 1 == pattern.size) {
			*to++ = pattern.data[at];
			continue;
		}
		const bool is_unpadded = pattern.data[++at] == '-' && at + 1 < pattern.size;
		at += is_unpadded;
		to = put_directive(to, pattern.data[at], is_unpadded ? '\0' : '0', clock, reading);
	}
	return arena_keep(arena, to);
}
