/*
 * Deflate for the parts of a block. A general compressor takes every match that it finds, which in
 * tokens mostly costs more than the literals would; this one weighs them, and stops looking where
 * there are none.
 */
#ifndef LOGCOL_STREAM_DEFLATE_H
#define LOGCOL_STREAM_DEFLATE_H

#include "base/buffer.h"

/* Appends all the blocks of one deflate stream. */
void deflate_quickly(struct buffer *, struct bytes);

#endif
