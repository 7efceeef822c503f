#include "cli/ordering.h"

size_t
cli_memory(const struct cli *cli)
{
	return cli->memory > 0 ? cli->memory : memory_allowed() / 4;
}

struct order_key
cli_parse_order_key(struct cli *cli, struct excerpt item, cli_alias *alias)
{
	const bool descending = bytes_starts(item.part, BYTES("-"));
	struct error error;

	item.part = bytes_after(item.part, descending || bytes_starts(item.part, BYTES("+")));
	const char *name = alias != nullptr ? alias(cli, item.part) : nullptr;
	const struct expr *expr =
	    name != nullptr ? expr_column(name) : term_parse_expr(item, &cli->scope, &error);
	cli_insist(expr != nullptr, &error);
	return (struct order_key){ expr, .descending = descending };
}

void
cli_parse_order(struct cli *cli, cli_alias *alias)
{
	for (size_t i = 0; i < cli->line.noptions; i++) {
		if (cli->line.options[i].id != OPTION_SORT)
			continue;
		for (struct excerpt rest = excerpt_of(cli->line.options[i].value);
		    rest.part.data != nullptr;) {
			const struct order_key key =
			    cli_parse_order_key(cli, term_next(&rest), alias);

			APPEND(cli->order, cli->norder) = key;
		}
	}
}
