#include "input/table.h"

void
table_tidy_lines(struct buffer *lines)
{
	struct bytes rest = buffer_bytes(lines);

	if (rest.size > 0 && !bytes_ends(rest, BYTES("\n")))
		buffer_add_byte(lines, '\n');
	rest = buffer_bytes(lines);
	if (!bytes_has(rest, '\r'))
		return;
	for (lines->size = 0; rest.size > 0; lines->data[lines->size++] = '\n') {
		struct bytes line = bytes_cut(&rest, '\n');

		line.size -= bytes_ends(line, BYTES("\r"));
		memmove(lines->data + lines->size, line.data, line.size);
		lines->size += line.size;
	}
}

bool
table_to_tabs(struct buffer *out, struct bytes lines, char separator, size_t *bad_line)
{
	const bool has_quoting = separator == ',' || separator == ';';
	char *to = buffer_reserve(out, 2 * lines.size);
	bool at_start = true, quoted = false;

	*bad_line = 0;
	for (const char *at = lines.data; at < bytes_end(lines); at++) {
		const bool ends_field = *at == '\n' || (*at == separator && !quoted);

		if (separator == ' ' && *at == ' ' && (at_start || at[1] == ' ' || at[1] == '\n'))
			continue;
		if (*at == '\n' && quoted)
			return false;
		*bad_line += *at == '\n';
		if (ends_field)
			*to++ = *at == '\n' ? '\n' : '\t';
		else if (*at == '"' && quoted && at[1] == '"')
			*to++ = *at++;
		else if (*at == '"' && (quoted || (at_start && has_quoting)))
			quoted = !quoted;
		else if (*at == '\t')
			to = mempcpy(to, "\\t", 2);
		else
			*to++ = *at;
		at_start = ends_field;
	}
	buffer_keep(out, to);
	return true;
}
