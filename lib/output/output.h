/* The sinks that write what users see. Each takes over its file. */
#ifndef LOGCOL_OUTPUT_OUTPUT_H
#define LOGCOL_OUTPUT_OUTPUT_H

#include "base/dict.h"
#include "base/outfile.h"
#include "output/sink.h"

/* Comes before anything can fail, so that failure travels down the pipe. */
void output_start_stream(struct outfile *);
/* For a file that has had its start: plain lines for one column, packed for more. */
struct sink *output_stream(struct outfile *, int level);
/* One file for each column. Those named in as_ids, which it borrows, get dictionaries. */
struct sink *output_folder(const char *path, const struct dict *as_ids, int level, struct error *);

enum text_format { TEXT_TSV, TEXT_CSV, TEXT_JSON, TEXT_TABLE };

struct text_style {
	enum text_format format;
	bool header;
	const char *null; /* what a missing value prints as */
	struct zone zone;
	bool for_terminal; /* set from the file */
};

struct sink *output_text(struct outfile *, struct text_style);

#endif
