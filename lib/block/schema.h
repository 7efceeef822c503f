/* The columns that a run of blocks has had so far, in order of first appearance. */
#ifndef LOGCOL_BLOCK_SCHEMA_H
#define LOGCOL_BLOCK_SCHEMA_H

#include "base/dict.h"
#include "block/block.h"

struct schema_column {
	const char *name;
	enum column_type type;
	bool hidden;
};

/* Starts as all zeros. Names stay where they are until it is freed. */
struct schema {
	size_t count, nvisible;
	struct schema_column *columns;
	struct dict names[2]; /* visible, hidden */
	size_t *places[2]; /* by id in names */
	struct arena arena;
};

/* Both give the column's place. A type that was foreign gives way to one that is known. */
size_t schema_add(struct schema *, struct schema_column);
size_t schema_add_column(struct schema *, const struct column *);
void schema_add_block(struct schema *, const struct block *);
void schema_add_schema(struct schema *, const struct schema *other);
/* A visible column, found as block_find does, or null. */
const struct schema_column *schema_find(const struct schema *, const char *name);
/* The name, with _2, _3 or the like if a visible column has it already. To be freed. */
char *schema_unused_name(const struct schema *, const char *wished);
/* A misuse error, naming the later one, unless their rows can follow one another. */
[[nodiscard]] bool schema_check_follows(
    const struct schema *before, const struct schema *later, const char *name, struct error *);
/* Gives an empty block these columns. */
void schema_to_block(const struct schema *, struct block *);
/* Appends the visible names, with commas between, as many as suit a message. */
void schema_list(const struct schema *, struct buffer *);
void schema_free(struct schema *);

#endif
