/* What the footer of someone's Parquet file says, as far as the file is flat. */
#ifndef LOGCOL_COLPARQUET_FOOTER_H
#define LOGCOL_COLPARQUET_FOOTER_H

#include "base/arena.h"
#include "format.h"
#include "stream/reader.h"
#include "thrift.h"

struct leaf {
	struct bytes name;
	enum physical physical;
	uint32_t width; /* of a plain value in bytes; 0 for truths and for strings of any length */
	bool is_optional;
	enum logical logical;
	int32_t scale; /* of decimals, and of times: digits of a second */
	bool is_utc, is_unsigned;
};

/* Starts as all zeros. */
struct footer {
	struct record file;
	size_t nleaves;
	struct leaf *leaves;
	struct arena arena; /* holds it all */
};

/* The reader must be seekable. Refuses, by name, what is not flat or has an unknown type. */
[[nodiscard]] bool footer_read(struct footer *, const struct reader *, struct error *);
/* Empty if there is no such key. */
struct bytes footer_value(const struct footer *, const char *key);

/* Fails with "WHAT NAME is not supported", where the name is that word of the list. */
[[nodiscard]] bool refuse_by_name(
    struct error *, const char *what, const char *names, int64_t place);

#endif
