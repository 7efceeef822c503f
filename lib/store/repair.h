/* Making a damaged store usable again. What it gives up, it says on stderr and sets aside. */
#ifndef LOGCOL_STORE_REPAIR_H
#define LOGCOL_STORE_REPAIR_H

#include "store/store.h"

/*
 * Keeps the sound blocks of each damaged data file, and the entries of each damaged ledger file.
 * One whose entries are lost stays, and is counted, since without it logs would be taken twice;
 * or if nlost is null it goes. Commits.
 */
[[nodiscard]] bool store_repair(struct store *, size_t *nlost, struct error *);

#endif
