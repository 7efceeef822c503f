/* What may stand around a record on a line of any format. */
#ifndef LOGCOL_LOG_LINE_H
#define LOGCOL_LOG_LINE_H

#include "base/bytes.h"

/* A line less what is before and after the record; it comes without its newline. */
struct bytes line_content(struct bytes line);
/* The end of the syslog header with which the line starts, or its start. */
const char *line_syslog_end(struct bytes line);

/* Also the one line of the file with which AWS tests that it may write to a bucket. */
static inline bool
line_is_comment(struct bytes content)
{
	return content.size == 0 || *content.data == '#' ||
	    (*content.data == 'E' && bytes_starts(content, BYTES("Enable AccessLog for ELB: ")));
}

#endif
