#include "cli/progress.h"

#include <bsd/libutil.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/stats.h"

enum { QUIET_MILLISECONDS = 1000, REDRAW_MILLISECONDS = 250 };

struct progress {
	const struct cli *cli;
	int64_t total_bytes, next_draw;
	bool is_shown;
};

static const char *
in_words(char text[8], int64_t bytes)
{
	humanize_number(text, 8, bytes, "B", HN_AUTOSCALE, HN_DECIMAL | HN_DIVISOR_1000);
	return text;
}

static enum flow
draw(void *context, struct block *block, struct error *error)
{
	struct progress *self = context;
	const int64_t now = milliseconds_now(), elapsed = now - self->cli->started;
	const int64_t passed = (int64_t)stats.bytes_passed, done = MIN(passed, self->total_bytes);
	char total[8], rate[8];

	/* A job in the background leaves the terminal alone. */
	if (now < self->next_draw || done == 0 || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return FLOW_ON;
	fprintf(stderr, "\r%s: %d%% of %s, %s/s, %.0f s left\033[K", self->cli->program->name,
	    (int)(done * 100 / self->total_bytes), in_words(total, self->total_bytes),
	    in_words(rate, done / elapsed * 1000),
	    (double)(self->total_bytes - done) / (double)done * (double)elapsed / 1000);
	self->next_draw = now + REDRAW_MILLISECONDS;
	self->is_shown = true;
	return FLOW_ON;
}

static bool
erase(void *context, struct error *error)
{
	if (((const struct progress *)context)->is_shown)
		fputs("\r\033[K", stderr);
	return true;
}

/* 0 if any is not a file. */
static int64_t
size_of_inputs(const struct cli *cli)
{
	int64_t total = 0;
	struct stat status;

	for (size_t i = 0; i < cli->ninputs; i++) {
		const char *path = cli->inputs[i];

		if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) !=
			0 ||
		    !S_ISREG(status.st_mode))
			return 0;
		total += status.st_size;
	}
	return total;
}

struct step
progress_step(const struct cli *cli)
{
	/* Rows on the terminal are progress enough. */
	const bool rows_show =
	    cli->aggregates.count == 0 && cli->outfile != NULL && cli->outfile->is_terminal;
	const int64_t total = isatty(STDERR_FILENO) && !rows_show ? size_of_inputs(cli) : 0;

	if (total == 0)
		return (struct step){ 0 };
	struct progress *self = NEW(struct progress);
	*self = (struct progress){ cli, total, cli->started + QUIET_MILLISECONDS, false };
	return (struct step){ draw, self, true, erase, free };
}
