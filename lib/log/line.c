#include "log/line.h"

#include "base/escape.h"

/* Filler is the holes that copytruncate leaves, byte order marks and indentation. */
struct bytes
line_trim(struct bytes line)
{
	while (line.size > 0 && (int8_t)*line.data <= ' ') {
		if (*line.data == '\0' || *line.data == ' ' || *line.data == '\t')
			line = bytes_after(line, 1);
		else if (bytes_starts(line, BYTE_ORDER_MARK))
			line = bytes_after(line, BYTE_ORDER_MARK.size);
		else
			break;
	}
	while (
	    line.size > 0 && (line.data[line.size - 1] == '\r' || line.data[line.size - 1] == ' '))
		line.size--;
	return line;
}

const char *
line_syslog_end(struct bytes line)
{
	const char *end = memmem(line.data, MIN(line.size, 512), ": ", 2);

	if (end == nullptr || !bytes_has(bytes_between(line.data, end), ' ') ||
	    bytes_has(bytes_between(line.data, end), '"'))
		return line.data;
	return end;
}
