/* What every unit test uses: cmocka, and random numbers that are the same on every run. */
#ifndef LOGCOL_TESTS_SUPPORT_H
#define LOGCOL_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

/* cmocka has a macro of this name too. */
#pragma push_macro("fail")
#undef fail
#include <cmocka.h>
#pragma pop_macro("fail")

#define fail_test(...) (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__))
#define PICK(choices) (choices)[below(COUNT_OF(choices))]

/* The environment variable SEED chooses other numbers. */
uint64_t random_bits(void);
size_t below(size_t limit);
/* Of any magnitude, small ones as often as large ones. */
int64_t random_integer(void);
/* Up to so many bytes of the alphabet, in the arena. */
struct bytes random_text(struct arena *, struct bytes alphabet, size_t most);

void assert_bytes_equal(struct bytes, struct bytes);

#endif
