/* What may stand around a record on a line of any format. */
#ifndef LOGCOL_LOG_LINE_H
#define LOGCOL_LOG_LINE_H

#include "base/bytes.h"

/* A line less what is before and after the record; it comes without its newline. */
struct bytes line_trim(struct bytes line);
/* The end of the syslog header with which the line starts, or its start. */
const char *line_syslog_end(struct bytes line);

/* The same, for the many that have nothing there. */
static inline struct bytes
line_content(struct bytes line)
{
	return line.size > 0 && (int8_t)*line.data > ' ' && (uint8_t)bytes_end(line)[-1] > ' '
	    ? line
	    : line_trim(line);
}

/* Also the one line of the file with which AWS tests that it may write to a bucket. */
static inline bool
line_is_comment(struct bytes content)
{
	return content.size == 0 || *content.data == '#' ||
	    (*content.data == 'E' && bytes_starts(content, BYTES("Enable AccessLog for ELB: ")));
}

#endif
