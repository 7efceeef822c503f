/* Logs as a source of blocks, and blocks as the lines that they came from. */
#ifndef LOGCOL_LOG_LOGS_H
#define LOGCOL_LOG_LOGS_H

#include "base/outfile.h"
#include "input/source.h"
#include "log/format.h"
#include "output/sink.h"

struct log_options {
	const struct format *format;
	bool strict; /* any rejected line fails the run, not only most of them */
	bool keep_going; /* none does */
	bool live; /* send rows on when the input pauses */
	uint32_t block_lines; /* the most in a block */
};

/* Borrows the paths; "-" is stdin. */
struct source *log_source(char *const *paths, size_t count, struct log_options);
/* Takes over the file. */
struct sink *log_sink(struct outfile *, bool only_rejected);

#endif
