/* The contents of pages, and their compression. Each add appends to the encoder's body. */
#ifndef LOGCOL_COLPARQUET_PAGES_H
#define LOGCOL_COLPARQUET_PAGES_H

#include "chunk.h"

/* The definition levels of a data page. The codes count only if some rows are null and some not. */
void pages_add_levels(
    struct encoder *, const uint32_t *codes, uint32_t missing, uint32_t rows, uint32_t nulls);
void pages_add_indexes(
    struct encoder *, const uint32_t *, uint32_t count, uint32_t dictionary_size);
/* In the plain encoding, if none has an escape. */
size_t pages_size_of_strings(const struct bytes *, uint32_t count);
/* A list with nothing missing, in the plain encoding of the field's type. Sets the bounds. */
void pages_add_values(
    struct encoder *, const struct values *, const struct field *, struct chunk *);
/* Makes a page of the body, in the arena, and empties the body. */
struct page pages_seal(struct encoder *, int type, int encoding, uint32_t nvalues);

#endif
