/* Pieces: encoded blocks of one partition, on their way into a data file. */
#ifndef LOGCOL_STORE_PIECE_H
#define LOGCOL_STORE_PIECE_H

#include "input/manifest.h"

/* Blocks with this many rows gain too little from being merged. */
enum { FULL_BLOCK_ROWS = BLOCK_ROWS / 4 };

enum piece_kind {
	PIECE_ROUGH, /* encoded in haste, as it is likely to be merged */
	PIECE_SMALL, /* merged with its neighbours, unless they are copied */
	PIECE_COPIED, /* as it is: it is full, or large beside what follows */
};

struct piece {
	int64_t partition;
	struct time_range range;
	const char *path; /* of the data file that holds it; null for the scratch file */
	uint64_t offset, size;
	uint32_t rows;
	enum piece_kind kind;
};

/* Starts as all zeros. */
struct pieces {
	size_t count;
	struct piece *list;
};

#endif
