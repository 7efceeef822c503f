#include "log/format.h"

enum {
	TIME,
	IP,
	USER,
	HOST,
	PORT,
	METHOD,
	URL,
	PROTOCOL,
	STATUS,
	SIZE,
	REFERER,
	AGENT,
	IDENT,
	SYSLOG
};

static const struct field combined_fields[] = {
	[TIME] = { "time", &notation_common_time, true },
	[IP] = { "ip", &notation_text, true },
	[USER] = { "user", &notation_user, true },
	[HOST] = { "host", &notation_text, false },
	[PORT] = { "server_port", &notation_unknown, false },
	[METHOD] = { "method", &notation_text, true },
	[URL] = { "url", &notation_text, true },
	[PROTOCOL] = { "protocol", &notation_text, true },
	[STATUS] = { "status", &notation_status, true },
	[SIZE] = { "bytes", &notation_size, true },
	[REFERER] = { "referer", &notation_text, true },
	[AGENT] = { "agent", &notation_text, true },
	[IDENT] = { "ident", &notation_text, true },
	[SYSLOG] = { "syslog", &notation_text, false },
};

/* clang-format off */
#define ITEM(before, ...) { { before, sizeof(before) - 1 }, __VA_ARGS__ }
#define COMBINED(before)                                                                           \
	ITEM(before, EXTENT_LIST, IP, 0, false),                                                   \
	ITEM(" ", EXTENT_WORD, IDENT, 0, false),                                                   \
	ITEM(" ", EXTENT_USER, USER, 0, false),                                                    \
	ITEM(" [", EXTENT_COMMON_TIME, TIME, ']', false),                                          \
	ITEM(" \"", EXTENT_REQUEST, METHOD, '"', false),                                           \
	ITEM(" ", EXTENT_WORD, STATUS, 0, false),                                                  \
	ITEM(" ", EXTENT_WORD, SIZE, 0, false),                                                    \
	ITEM(" \"", EXTENT_QUOTED, REFERER, '"', true),                                            \
	ITEM(" \"", EXTENT_QUOTED, AGENT, '"', true),                                              \
	ITEM("", EXTENT_END, 0, 0, false)

static const struct item *const combined_patterns[] = {
	(const struct item[]){ COMBINED("") },
	(const struct item[]){ ITEM("", EXTENT_HOST, HOST, 0, false), COMBINED(" ") },
	(const struct item[]){ ITEM("", EXTENT_SYSLOG, SYSLOG, 0, false), COMBINED(": ") },
	(const struct item[]){ ITEM("", EXTENT_SYSLOG, SYSLOG, 0, false),
		ITEM(": ", EXTENT_HOST, HOST, 0, false), COMBINED(" ") },
};
/* clang-format on */

const struct format format_combined = { "combined", COUNT_OF(combined_fields), combined_fields,
	COUNT_OF(combined_patterns), combined_patterns };

const struct format *
format_find(const char *name, struct error *error)
{
	if (strcmp(name, "combined") == 0 || strcmp(name, "common") == 0)
		return &format_combined;
	error_format(error, EXIT_MISUSE, "unknown format '%s'; there are: combined, common", name);
	return NULL;
}
