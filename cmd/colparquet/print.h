/* A flat Parquet file as JSON lines. */
#ifndef LOGCOL_COLPARQUET_PRINT_H
#define LOGCOL_COLPARQUET_PRINT_H

#include "stream/reader.h"

/* Gets whole lines, and gives false if it wants no more. */
typedef bool line_taker(void *context, struct bytes lines);

/* The reader must be seekable. */
[[nodiscard]] bool print_parquet(
    const struct reader *, line_taker *, void *context, struct error *);

#endif
