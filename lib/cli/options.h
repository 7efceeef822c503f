/* The one table of options. An option means the same in every program that takes it. */
#ifndef LOGCOL_CLI_OPTIONS_H
#define LOGCOL_CLI_OPTIONS_H

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

/* In the order of --help. */
enum option_id {
	OPTION_FORMAT,
	OPTION_FORMATS,
	OPTION_TIME_FORMAT,
	OPTION_INPUT_ZONE,
	OPTION_FILES_FROM,
	OPTION_STRICT,
	OPTION_KEEP_GOING,
	OPTION_LIVE,
	OPTION_BY,
	OPTION_SOURCE,
	OPTION_FINAL,
	OPTION_BATCH,
	OPTION_BEFORE,
	OPTION_DECODE,
	OPTION_REJECTED,
	OPTION_CHECK,
	OPTION_READ,
	OPTION_DDL,
	OPTION_DELETE,
	OPTION_PAGES,
	OPTION_TITLE,
	OPTION_ADD,
	OPTION_KEYS,
	OPTION_AGGREGATES,
	OPTION_PARTIAL,
	OPTION_MERGE,
	OPTION_ROWS,
	OPTION_COLUMNS,
	OPTION_WHERE,
	OPTION_SINCE,
	OPTION_UNTIL,
	OPTION_VARIABLE,
	OPTION_ZONE,
	OPTION_HAVING,
	OPTION_FILL,
	OPTION_SORT,
	OPTION_LIMIT,
	OPTION_PER,
	OPTION_OTHER,
	OPTION_HEADER_IN,
	OPTION_SEPARATOR,
	OPTION_OUTPUT,
	OPTION_DIRECTORY,
	OPTION_TREE,
	OPTION_DICT,
	OPTION_GZIP,
	OPTION_TSV,
	OPTION_CSV,
	OPTION_JSON,
	OPTION_HEADER,
	OPTION_NULL,
	OPTION_LEVEL,
	OPTION_THREADS,
	OPTION_MEMORY,
	OPTION_STATS,
	OPTION_HELP,
	OPTION_VERSION,
	OPTION_COUNT,
};

#define TAKES(id) (UINT64_C(1) << OPTION_##id)
#define TAKES_FILTERS (TAKES(WHERE) | TAKES(SINCE) | TAKES(UNTIL) | TAKES(VARIABLE) | TAKES(ZONE))
#define TAKES_ORDER (TAKES(SORT) | TAKES(LIMIT) | TAKES(PER) | TAKES(MEMORY))
#define TAKES_GROUPS (TAKES(KEYS) | TAKES(HAVING) | TAKES(FILL) | TAKES(OTHER) | TAKES_ORDER)
#define TAKES_LOG_OPTIONS                                                                          \
	(TAKES(FORMAT) | TAKES(TIME_FORMAT) | TAKES(INPUT_ZONE) | TAKES(FILES_FROM) |              \
	    TAKES(STRICT) | TAKES(KEEP_GOING))
#define TAKES_TEXT_IN (TAKES(HEADER_IN) | TAKES(SEPARATOR))
#define TAKES_FOLDER (TAKES(DIRECTORY) | TAKES(DICT))
#define TAKES_FORMATS                                                                              \
	(TAKES(GZIP) | TAKES(TSV) | TAKES(CSV) | TAKES(JSON) | TAKES(HEADER) | TAKES(NULL) |       \
	    TAKES(LEVEL))
/* All that a program takes which passes rows on. */
#define TAKES_ROW_OPTIONS (TAKES(COLUMNS) | TAKES_FILTERS | TAKES_ORDER | TAKES_FORMATS)

enum program_output { WRITES_STREAM, WRITES_TEXT, WRITES_LOG };

struct program {
	const char *name;
	const char *operands; /* for the usage line */
	const char *summary;
	const char *examples; /* lines of shell */
	uint64_t options; /* besides -o, -j, --stats, --help and --version */
	enum program_output output;
	char *(*list_formats)(void); /* for --formats; to be freed */
};

struct given_option {
	enum option_id id;
	const char *value; /* empty if it takes none */
};

struct command_line {
	size_t noptions, noperands;
	struct given_option *options;
	const char *last[OPTION_COUNT]; /* each one's last value; null if it was not given */
	char **operands;
};

/* Reads all of it even after a mistake, so that the caller knows what output was meant. */
[[nodiscard]] bool options_parse(
    const struct program *, int argc, char *argv[], struct command_line *, struct error *);
/* As -j, or --level where there is no letter. The next call overwrites it. */
const char *option_name(enum option_id);
/* Appends the calls that expressions can make, each followed by a newline. */
typedef void functions_lister(struct buffer *);
/* To be freed. The lister may be null. The shells' completion reads this text too. */
char *options_help(const struct program *, functions_lister *);

#endif
