/* Seeded random conditions on random blocks. */
#include "support_expr.h"

enum { ROUNDS = 3000, MOST_ROWS = 70, NCOLUMNS = 4, NCELLS = 8 };

/* Neighbours are near in value, so that a window on them gives a narrow summary. */
static const struct {
	const char *name;
	enum column_type type;
	const char *cells[NCELLS];
	const char *subjects[4], *literals[6];
} columns[NCOLUMNS] = {
	{ "n", TYPE_NUMBER, { "", "-2", "0", "0.5", "1.25", "200", "404", "500" },
	    { "n", "n", "n", "(n > 1)" }, { "0", "0.5", "1", "'404'", "-2.001", "500" } },
	{ "t", TYPE_TIME,
	    { "2024-10-26T21:59:59Z", "2024-10-26T22:00:00Z", "2024-10-27T00:59:59.5Z",
		"2024-10-27T01:00:00Z", "2024-10-27T01:30:00Z", "2024-10-27T22:59:59Z",
		"2024-10-27T23:00:00Z", "" },
	    { "t", "hour(t)", "day(t)", "bucket(t, 90m)" },
	    { "2024-10-27", "2024-10-27T02:00", "2024-10-27T01:00Z", "'2024-10-28'",
		"2024-10-27T00:59:59.5Z", "2024-10-26" } },
	{ "f", TYPE_FOREIGN, { "-", "07", "7", "9", "10", "200", "", "x" },
	    { "f", "f", "f", "lower(f)" }, { "7", "'7'", "10", "'9'", "''", "2024-10-27" } },
	{ "s", TYPE_TEXT, { "", "/a", "/a?b", "/B", "a\\tb", "10.0.0.1", "::1", "7" },
	    { "s", "s", "path(s)", "substr(s, 1, 2)" },
	    { "'/a'", "''", "7", "10.0.0.1", "'a\\t'", "'/B'" } },
};

static void
write_test(struct buffer *text)
{
	static const char *const signs[] = { "==", "!=", "<", "<=", ">", ">=" };
	static const char *const others[] = { "n == ''", "t != ''", "s ~ 'a'", "f !~ '0$'",
		"n ~ '5'", "class(n) == '4xx'", "epoch(t) >= 1729990800", "s in 10.0.0.0/8",
		"n < f", "f == s", "n >= n", "t > hour(t)", "t > '2024-10-27' and n in ('', 0)",
		"absent != 1" };
	const size_t column = below(NCOLUMNS), kind = below(5);
	const char *subject = PICK(columns[column].subjects);
	const char *literal = PICK(columns[column].literals);

	if (kind == 0)
		buffer_printf(text, "%s", PICK(others));
	else if (kind == 1)
		buffer_printf(
		    text, "%s in (%s, %s)", subject, literal, PICK(columns[column].literals));
	else
		buffer_printf(text, "%s %s %s", subject, PICK(signs), literal);
}

static void
write_condition(struct buffer *text, size_t depth)
{
	if (depth == 0) {
		write_test(text);
		return;
	}
	buffer_add(text, below(4) == 0 ? BYTES("not (") : BYTES("("));
	write_condition(text, below(depth));
	buffer_add(text, below(2) == 0 ? BYTES(" and ") : BYTES(" or "));
	write_condition(text, depth - 1);
	buffer_add_byte(text, ')');
}

struct table {
	size_t rows;
	const char *cells[NCOLUMNS][MOST_ROWS];
};

static struct table
random_table(void)
{
	struct table table = { .rows = 1 + below(MOST_ROWS) };

	for (size_t column = 0; column < NCOLUMNS; column++) {
		const size_t first = below(NCELLS), width = 1 + below(NCELLS - first);

		for (size_t row = 0; row < table.rows; row++)
			table.cells[column][row] = columns[column].cells[first + below(width)];
	}
	return table;
}

static void
fill(struct block *block, const struct table *table, size_t first, size_t end, unsigned held)
{
	block_clear(block);
	for (size_t column = 0; column < NCOLUMNS; column++) {
		struct buffer cells = { 0 };

		for (size_t row = first; row < end; row++)
			buffer_printf(
			    &cells, "%s%s", row > first ? "|" : "", table->cells[column][row]);
		sample_add(block, columns[column].name, columns[column].type,
		    arena_string(&block->arena, buffer_bytes(&cells)), held);
		buffer_free(&cells);
	}
}

/* The reference is each row in a block of its own, as text and with no summary. */
static bool
check_condition(struct block *block, const char *text, const struct scope *scope)
{
	const struct table table = random_table();
	struct error error;
	struct expr *expr = expr_parse_condition(excerpt_of(text), scope, &error);
	uint32_t wanted[MOST_ROWS], count = 0;
	bool was_skipped = false;

	assert_non_null(expr);
	for (uint32_t row = 0; row < table.rows; row++) {
		fill(block, &table, row, row + 1, 0);
		assert_true(expr_filter(expr, block, &error));
		if (block->rows > 0)
			wanted[count++] = row;
	}
	for (unsigned held = 0; held < HELD_WAYS; held++) {
		fill(block, &table, 0, table.rows, held);
		was_skipped |= !expr_may_match(expr, block);
		assert_true(expr_filter(expr, block, &error));
		if (block->rows != count || (was_skipped && count > 0))
			print_error("%s, held in way %u\n", text, held);
		assert_int_equal(block->rows, count);
		assert_false(was_skipped && count > 0);
		if (block->selection != nullptr)
			assert_memory_equal(block->selection, wanted, count * sizeof(*wanted));
	}
	expr_free(expr);
	return was_skipped;
}

static void
no_form_or_summary_changes_the_rows(void **state)
{
	const struct scope scope = { .zone.name = "Europe/Berlin" };
	struct block *block = block_new();
	size_t skipped = 0;

	for (size_t round = 0; round < ROUNDS; round++) {
		struct buffer text = { 0 };

		write_condition(&text, below(4));
		buffer_add_byte(&text, '\0');
		skipped += check_condition(block, text.data, &scope);
		buffer_free(&text);
	}
	assert_true(skipped > ROUNDS / 20);
	block_free(block);
}

static void
damaged_conditions_neither_crash_nor_leak(void **state)
{
	static const char marks[] = " ()'\"`,:=<~*\\5x\xff";
	const struct scope scope = { 0 };
	struct block *block = block_new();

	for (size_t round = 0; round < (size_t)10 * ROUNDS; round++) {
		const struct table table = random_table();
		struct buffer text = { 0 };

		write_condition(&text, below(3));
		for (size_t i = below(3); i > 0; i--)
			text.data[below(text.size)] = PICK(marks);
		buffer_add_byte(&text, '\0');
		fill(block, &table, 0, MIN(table.rows, 4), (unsigned)below(HELD_WAYS));
		sample_evaluate(block, text.data, &scope);
		buffer_free(&text);
	}
	block_free(block);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(no_form_or_summary_changes_the_rows),
		cmocka_unit_test(damaged_conditions_neither_crash_nor_leak),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
