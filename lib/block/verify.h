/* Holding a block's shortcuts, its counts and its extract, against its rows. */
#ifndef LOGCOL_BLOCK_VERIFY_H
#define LOGCOL_BLOCK_VERIFY_H

#include "block/block.h"

/* Also loads every column. */
[[nodiscard]] bool block_verify(struct block *, struct error *);

#endif
