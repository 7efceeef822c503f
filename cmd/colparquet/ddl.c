#include "ddl.h"

#include <ctype.h>
#include <time.h>

#define S3_SCHEME "s3://"

enum { YEARS_AHEAD = 10, LONGEST_TABLE_NAME = 255 };

bool
ddl_check_location(const char *location, struct error *error)
{
	const char *rest = location + MIN(strlen(location), strlen(S3_SCHEME));
	bool is_good = bytes_starts(bytes_of(location), BYTES(S3_SCHEME)) &&
	    isalnum((uint8_t)*rest) && strstr(rest, "//") == nullptr;

	for (const char *at = rest; *at != '\0'; at++)
		is_good &= isalnum((uint8_t)*at) || strchr("/-_.=!+@()", *at) != nullptr;
	return is_good ||
	    fail_misuse(error,
		"--ddl takes s3://bucket/prefix, made of letters, digits and /-_.=!+@(), not '%s'",
		location);
}

/* After the last part of the location. */
static void
add_table_name(struct buffer *text, struct bytes location)
{
	const char *part = (const char *)memrchr(location.data, '/', location.size) + 1;

	for (const char *at = part; at < bytes_end(location) && at - part < LONGEST_TABLE_NAME;
	    at++)
		buffer_add_byte(text, isalnum((uint8_t)*at) ? tolower(*at) : '_');
}

static void
add_projection(struct buffer *text, const struct tree *tree)
{
	const int32_t now = civil_from_seconds(time(nullptr)).year;
	int32_t least[] = { now, 1, 1, 0 }, greatest[] = { now, 12, 31, 23 };

	if (tree_first_year(tree) >= 0) {
		least[0] = tree_first_year(tree);
		greatest[0] =
		    MAX(now, civil_from_seconds(tree->shelves[tree->count - 1].partition).year);
	}
	greatest[0] = MIN(greatest[0] + YEARS_AHEAD, 9999);
	buffer_printf(text, "  'projection.enabled'='true',\n");
	for (size_t i = 0; i < MIN(tree_depth(tree), COUNT_OF(least)); i++)
		buffer_printf(text,
		    "  'projection.%s.type'='integer',\n"
		    "  'projection.%s.range'='%d,%d',\n"
		    "  'projection.%s.digits'='%d',\n",
		    tree_keys[i], tree_keys[i], least[i], greatest[i], tree_keys[i],
		    i == 0 ? 4 : 2);
}

void
ddl_write(struct outfile *out, const struct tree *tree, const char *location)
{
	struct bytes root = bytes_of(location);
	struct buffer text = { 0 };

	root.size -= bytes_ends(root, BYTES("/"));
	buffer_printf(&text, "CREATE EXTERNAL TABLE `");
	add_table_name(&text, root);
	buffer_printf(&text, "` (");
	for (size_t i = 0; i < tree->table.columns.count; i++) {
		buffer_printf(&text, "%s\n  `%s` ", i > 0 ? "," : "", tree->table.fields[i].name);
		field_format_type(&tree->table.fields[i], &text);
	}
	buffer_printf(&text, "\n)\nPARTITIONED BY (");
	for (size_t i = 0; i < tree_depth(tree); i++)
		buffer_printf(&text, "%s`%s` int", i > 0 ? ", " : "", tree_keys[i]);
	buffer_printf(&text, ")\nSTORED AS PARQUET\nLOCATION '%.*s/'\nTBLPROPERTIES (\n",
	    (int)root.size, location);
	add_projection(&text, tree);
	buffer_printf(&text, "  'storage.location.template'='%.*s/", (int)root.size, location);
	for (size_t i = 0; i < tree_depth(tree); i++)
		buffer_printf(&text, "%s=${%s}/", tree_keys[i], tree_keys[i]);
	buffer_printf(&text, "'\n);\n");
	outfile_write(out, buffer_bytes(&text));
	buffer_free(&text);
}
