/* The ways to write a request as a line. */
#ifndef LOGGEN_FORMAT_H
#define LOGGEN_FORMAT_H

#include "random.h"
#include "request.h"

/* Room for any line, even with every byte escaped. */
#define FORMAT_LINE_BYTES 8192

struct format {
	const char *name;
	const char *header;
	/* As in text.h. Request ids have their own stream, so all formats show one traffic. */
	char *(*put_line)(char *at, const struct request *, struct random *ids);
};

extern const struct format format_combined, format_timed, format_json;
extern const struct format format_alb, format_cloudfront;

static inline const char *
format_or_dash(const char *value)
{
	return value[0] != '\0' ? value : "-";
}

#endif
