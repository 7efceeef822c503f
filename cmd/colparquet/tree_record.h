/* The hidden file in which a tree keeps its period, and what its columns have held. */
#ifndef LOGCOL_COLPARQUET_TREE_RECORD_H
#define LOGCOL_COLPARQUET_TREE_RECORD_H

#include "tree.h"

bool path_is_tree(const char *directory);
void tree_record_read(struct tree *);
/* Leaves the file alone if it is right already. */
void tree_record_write(const struct tree *);

#endif
