/* Lines of text as the columns of a block. */
#ifndef LOGCOL_INPUT_TEXT_BLOCK_H
#define LOGCOL_INPUT_TEXT_BLOCK_H

#include "input/source.h"
#include "stream/fields.h"
#include "stream/lines.h"

/* Has the block filled from the lines in its input. Borrows all; the header may be null. */
void text_block_prepare(struct block *, const struct request *, const struct schema *header,
    const struct reader *, uint64_t lines_before);
/* For the tidy line that was read last. */
[[nodiscard]] bool text_split_line(const struct request *, const struct line_reader *,
    struct bytes line, struct arena *, struct fields *, struct error *);
/* $1 for position 0. */
const char *text_position_name(struct arena *, size_t position);

#endif
