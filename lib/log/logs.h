/* Logs as a source of blocks, and blocks as the lines that they came from. */
#ifndef LOGCOL_LOG_LOGS_H
#define LOGCOL_LOG_LOGS_H

#include "base/listing.h"
#include "base/outfile.h"
#include "input/source.h"
#include "log/catalog.h"
#include "output/sink.h"
#include "stream/reader.h"

struct log_options {
	struct catalog *catalog; /* borrowed, by one source at a time */
	bool strict; /* any rejected line fails the run, not only most of them */
	bool keep_going; /* none does */
	bool is_narrowed; /* only chosen columns go on, so the logs may have any number */
	bool live; /* send rows on when the input pauses */
	uint32_t block_lines; /* the most in a block */
	bool starts_short; /* the first blocks are shorter, so that a small log is several */
};

/* Takes over the paths; "-" is stdin. Any input that cannot be read fails the run. */
struct source *log_source(struct listing paths, struct log_options);

/* Takes over the file. */
struct sink *log_sink(struct outfile *, bool only_rejected);

/* For a caller that opens the logs itself, and judges each on its own. */
struct log_input {
	struct reader *reader; /* of the text itself, named for messages; the source closes it */
	const char *file; /* for the column of that name; the source copies it */
	void *cookie;
	/* These give no rows, asides or counts, but do give the format and the line numbers. */
	uint64_t skipped_lines;
	bool is_only; /* known to be the run's one input, so a wrong column name can fail early */
};

struct log_feed {
	/*
	 * FLOW_ON with the next input, FLOW_END, or FLOW_FAILED to fail the run. Called on any
	 * thread, one at a time, and only after the input before it was closed.
	 */
	enum flow (*next)(void *context, struct log_input *, struct error *);
	void *context;
	void (*free)(void *context); /* may be null */
};

/* No input fails the run, and nothing is printed: see log_parts and log_judge. */
struct source *log_source_fed(struct log_feed, struct log_options);

struct line_counts {
	uint64_t lines, rows, rejected, comments;
	const char *first_rejected; /* its file, line and reason; null if none was */
};

/* What one input gave to one block. Its texts last as long as the block's rows. */
struct log_part {
	void *cookie;
	uint32_t first_row, rows;
	size_t first_aside, nasides;
	struct line_counts counts; /* of the input so far, this part included */
	bool is_last; /* every input has a last part, even if it is empty */
	const char *failure; /* null, or on the last part why the input was not read to its end */
};

/* In order. For a step or a sink after a log source, while no row has been dropped. */
const struct log_part *log_parts(const struct block *, size_t *count);
/* False if the options do not allow so many rejected lines, as where no format fits. */
[[nodiscard]] bool log_judge(
    const struct log_options *, const struct line_counts *, struct error *);

/*
 * Appends the path or, for a directory, the files in and below it in the order of their names.
 * What cannot be looked into is appended itself, to fail as any log that cannot be opened.
 */
void log_paths_add(struct listing *, const char *path);
/* The same for each line of a file. */
[[nodiscard]] bool log_paths_add_listed(struct listing *, const char *list, struct error *);

#endif
