#include "support_expr.h"

#include "block/numbers.h"

struct column *
sample_add(
    struct block *block, const char *name, enum column_type type, const char *cells, unsigned held)
{
	struct column *column = block_add_column(block, name, type);
	struct bytes rest = bytes_of(cells);

	block->rows = 1;
	for (size_t i = 0; i < rest.size; i++)
		block->rows += rest.data[i] == '|';
	struct bytes *texts = ARENA_ARRAY(&block->arena, struct bytes, block->rows);
	for (uint32_t row = 0; row < block->rows; row++)
		texts[row] = arena_copy(&block->arena, bytes_cut(&rest, '|'));
	column->values = (struct values){ .count = block->rows, .texts = texts };
	if (held & HELD_AS_NUMBERS)
		values_try_numbers(&block->arena, &column->values, type);
	if (held & HELD_DISTINCT)
		values_make_distinct(&block->arena, &column->values, block->rows);
	if (held & HELD_SUMMARIZED)
		column->summary = values_summarize(&column->values, type);
	return column;
}

static void
print_rows(struct block *block, const struct values *values, struct buffer *printed)
{
	const struct bytes *texts = values_texts(&block->arena, values);
	struct dict seen = { 0 };
	uint32_t used = 0;

	for (uint32_t row = 0; row < block->rows; row++) {
		const uint32_t code = values_code(values, row);

		assert_true(code <= used && code < values->count);
		used += code == used;
		dict_intern(&seen, texts[code]);
		buffer_add(printed, row > 0 ? BYTES("|") : BYTES(""));
		buffer_add(printed, texts[code]);
	}
	assert_int_equal(used, values->count);
	assert_true(!values->distinct || seen.count == used);
	dict_free(&seen);
}

const char *
sample_evaluate(struct block *block, const char *expression, const struct scope *scope)
{
	struct error error;
	struct buffer printed = { 0 };
	struct expr *expr = expr_parse_value(excerpt_of(expression), scope, &error);
	const struct column *column =
	    expr != nullptr ? expr_evaluate(expr, block, &error) : nullptr;

	if (column != nullptr)
		print_rows(block, &column->values, &printed);
	else
		buffer_printf(&printed, "exit %d: %s", error.status, error.text);
	const char *result = arena_string(&block->arena, buffer_bytes(&printed));
	buffer_free(&printed);
	expr_free(expr);
	return result;
}

static char *
result_of(const struct scope *scope, enum column_type type, const char *cells,
    const char *expression, unsigned held)
{
	static const struct scope plain = { 0 };
	struct block *block = block_new();

	block->origin = (struct origin){ "in.log", "line", 100 };
	sample_add(block, "x", type, cells, held);
	char *result = memory_string(
	    bytes_of(sample_evaluate(block, expression, scope != nullptr ? scope : &plain)));
	block_free(block);
	return result;
}

void
expect_values(const struct scope *scope, enum column_type type, const char *cells,
    const char *expression, const char *wanted)
{
	for (unsigned held = 0; held < HELD_WAYS; held++) {
		char *result = result_of(scope, type, cells, expression, held);

		if (strcmp(result, wanted) != 0)
			print_error("%s, held in way %u\n", expression, held);
		assert_string_equal(result, wanted);
		free(result);
	}
}

void
expect_failure(const struct scope *scope, enum column_type type, const char *cells,
    const char *expression, int status, const char *words)
{
	const char *start = status == EXIT_MISUSE ? "exit 2: " : "exit 1: ";

	for (unsigned held = 0; held < HELD_WAYS; held++) {
		char *result = result_of(scope, type, cells, expression, held);

		if (!bytes_starts(bytes_of(result), bytes_of(start)) || !strstr(result, words)) {
			print_error("%s, held in way %u\n", expression, held);
			assert_string_equal(result, words);
		}
		free(result);
	}
}
