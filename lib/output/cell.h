/* Values as each text format spells them. Text from a log stays text in all of them. */
#ifndef LOGCOL_OUTPUT_CELL_H
#define LOGCOL_OUTPUT_CELL_H

#include "output/output.h"

/* One cell for each of a loaded column's values. */
const struct bytes *cells_of_column(
    struct arena *, const struct column *, const struct text_style *);
struct bytes cell_of_name(struct arena *, const char *name, const struct text_style *);

#endif
