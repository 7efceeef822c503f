/* Parquet's values, as JSON spells them. */
#ifndef LOGCOL_COLPARQUET_LITERAL_H
#define LOGCOL_COLPARQUET_LITERAL_H

#include "footer.h"

/* Both append to the line, and may use the arena meanwhile. */
void literal_add_string(struct buffer *, struct arena *, struct bytes raw);
/* The value is as a cursor gives it. */
[[nodiscard]] bool literal_add(
    struct buffer *, struct arena *, const struct leaf *, struct bytes value, struct error *);

#endif
