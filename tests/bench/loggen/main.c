/* loggen: write a lifelike access log. The same options give the same bytes. */
#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "calendar.h"
#include "format.h"
#include "text.h"
#include "traffic.h"

#define BATCH_BYTES 65536

static const char usage[] =
    "usage: loggen [-f combined|timed|alb|cloudfront|json] [-n ROWS] [-s SEED]\n"
    "              [--start 2026-01-05T00:00:00Z] [--days N]\n"
    "Writes a lifelike access log: by default 100000 combined rows over 14 days, seed 1.\n";

static const struct format *
parse_format(const char *name)
{
	static const struct format *const formats[] = { &format_combined, &format_timed,
		&format_alb, &format_cloudfront, &format_json };

	for (uint32_t i = 0; i < COUNT(formats); i++) {
		if (strcmp(formats[i]->name, name) == 0)
			return formats[i];
	}
	errx(2, "-f %s: not combined, timed, alb, cloudfront or json", name);
}

static uint64_t
parse_number(
    const char *option, const char *text, unsigned long long least, unsigned long long most)
{
	char *end;

	errno = 0;

	unsigned long long number = strtoull(text, &end, 10);

	if (*text < '0' || *text > '9' || *end != '\0' || errno != 0 || number < least ||
	    number > most)
		errx(2, "%s %s: not a whole number from %llu to %llu", option, text, least, most);
	return number;
}

static void
write_bytes(const char *start, const char *end)
{
	size_t length = (size_t)(end - start);

	if (fwrite(start, 1, length, stdout) != length)
		err(1, "standard output");
}

static void
write_log(const struct format *format, const struct traffic_plan *plan)
{
	static char batch[BATCH_BYTES + FORMAT_LINE_BYTES];
	struct traffic *traffic = traffic_new(plan);
	struct random ids = random_keyed(plan->seed, (uint64_t)plan->start_seconds);
	char *at = put_string(batch, format->header);

	if (traffic == nullptr)
		errx(1, "out of memory");
	for (uint64_t row = 0; row < plan->rows; row++) {
		struct request request = traffic_next(traffic);

		at = format->put_line(at, &request, &ids);
		if (at - batch >= BATCH_BYTES) {
			write_bytes(batch, at);
			at = batch;
		}
	}
	write_bytes(batch, at);
	free(traffic);
	if (fclose(stdout) != 0)
		err(1, "standard output");
}

int
main(int argc, char *argv[])
{
	static const struct option options[] = {
		{ "start", required_argument, nullptr, 'S' },
		{ "days", required_argument, nullptr, 'D' },
		{ "help", no_argument, nullptr, 'h' },
		{ nullptr, 0, nullptr, 0 },
	};
	const struct format *format = &format_combined;
	struct traffic_plan plan = { .seed = 1, .rows = 100000, .days = 14 };
	const char *start = "2026-01-05T00:00:00Z";
	int option;

	while ((option = getopt_long(argc, argv, "f:n:s:h", options, nullptr)) != -1) {
		switch (option) {
		case 'f':
			format = parse_format(optarg);
			break;
		case 'n':
			plan.rows = parse_number("-n", optarg, 0, UINT64_C(1) << 48);
			break;
		case 's':
			plan.seed = parse_number("-s", optarg, 0, UINT64_MAX);
			break;
		case 'S':
			start = optarg;
			break;
		case 'D':
			plan.days = (uint32_t)parse_number("--days", optarg, 1, 36500);
			break;
		case 'h':
			return fputs(usage, stdout) == EOF;
		default:
			(void)fputs(usage, stderr);
			return 2;
		}
	}
	if (optind < argc)
		errx(2, "%s: no operands are taken", argv[optind]);
	if (!calendar_parse(start, &plan.start_seconds))
		errx(2, "--start %s: not a time like 2026-01-05T00:00:00Z, from 1970 on", start);
	write_log(format, &plan);
	return 0;
}
