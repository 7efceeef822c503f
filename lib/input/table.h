/* Making other people's delimited text into plain lines of tab-separated fields. */
#ifndef LOGCOL_INPUT_TABLE_H
#define LOGCOL_INPUT_TABLE_H

#include "base/buffer.h"

/* In place: CRLF becomes LF, and the last line gets its newline. */
void table_tidy_lines(struct buffer *);
/*
 * Appends tidy lines with tabs for their separators. With a comma or a semicolon, fields may be
 * quoted as in CSV, within their line. As in awk, a space
 * stands for any run of them, and those at the ends of a line for nothing. On failure, gives the
 * line, counted from 0.
 */
[[nodiscard]] bool table_to_tabs(
    struct buffer *, struct bytes lines, char separator, size_t *bad_line);

#endif
