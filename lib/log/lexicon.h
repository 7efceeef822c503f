/*
 * The distinct texts of one field, numbered from 0 in order of first appearance. Unlike a dict it
 * reads past its texts and takes them many at a time, which lets it find them without branching.
 */
#ifndef LOGCOL_LOG_LEXICON_H
#define LOGCOL_LOG_LEXICON_H

#include "base/arena.h"

enum { LEXICON_SLACK = 16 };

/* Starts as all zeros, but for the arena. Holds fewer than 2^19 texts, each below 2 GiB. */
struct lexicon {
	struct arena *copies;
	uint32_t count, mask;
	uint32_t *slots;
	struct lexicon_entry *entries;
	uint16_t *by_end; /* may be null: the likely place of a text that ends so */
	uint32_t rest; /* calls for which that is not tried, as it failed too often */
};

/* At most some thousands. LEXICON_SLACK readable bytes must follow each text. */
void lexicon_intern(struct lexicon *, const struct bytes *texts, size_t count, uint32_t *codes);
/* False if it is not there. Any text will do. */
[[nodiscard]] bool lexicon_find(const struct lexicon *, struct bytes, uint32_t *code);
/* By code, in the arena. */
struct bytes *lexicon_texts(const struct lexicon *);
void lexicon_free(struct lexicon *);

#endif
