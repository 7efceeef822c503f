/* Giving a block the columns that a stream describes; stream/load.h decodes them later. */
#ifndef LOGCOL_STREAM_DECODE_H
#define LOGCOL_STREAM_DECODE_H

#include "stream/stored.h"

/* Sets the size. The body must last as long as the block. Errors give the cause alone. */
[[nodiscard]] bool decode_directory(
    struct stored_block *, struct block *, struct bytes body, struct error *);
/* For a block that is one member of lines. */
[[nodiscard]] bool decode_lines_note(
    struct stored_block *, struct block *, struct bytes note, struct error *);
[[nodiscard]] bool decode_asides(const struct stored_block *, struct block *, struct error *);

#endif
