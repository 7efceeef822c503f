#include "cli/progress.h"

#include <bsd/libutil.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "base/stats.h"
#include "base/ticker.h"
#include "cli/workload.h"

/* A program with no total starts later, so that in a pipe one that has a total goes first. */
enum {
	QUIET_MILLISECONDS = 1000,
	QUIET_MILLISECONDS_IF_NO_TOTAL = 1500,
	REDRAW_MILLISECONDS = 250
};

struct progress_line {
	const struct cli *cli;
	char *const *paths;
	size_t npaths;
	const struct schema *schema;
	bool shares_output; /* the output may end on the terminal */
	bool prints_rows; /* and gets its rows as they come */
	int64_t started;

	struct lock stopping;
	struct ticker *ticker; /* while it runs, the rest is its own */
	uint64_t input_bytes;
	bool is_measured, is_shown;
};

/* The programs of one pipeline share a byte of the terminal, and only its holder draws. */
static bool
lock_terminal(short type)
{
	struct flock byte = { .l_type = type, .l_start = getpgrp(), .l_len = 1 };

	return fcntl(STDERR_FILENO, F_SETLK, &byte) == 0;
}

/* Not from the background, nor over a pager, which reads the terminal key by key. */
static bool
may_draw(void)
{
	struct termios modes;

	return tcgetpgrp(STDERR_FILENO) == getpgrp() && tcgetattr(STDERR_FILENO, &modes) == 0 &&
	    (modes.c_lflag & ICANON) != 0;
}

static void
add_bytes(struct buffer *line, double bytes, const char *after)
{
	char text[7];

	humanize_number(
	    text, sizeof(text), (int64_t)bytes, "B", HN_AUTOSCALE, HN_DECIMAL | HN_DIVISOR_1000);
	buffer_printf(line, "%s%s", text, after);
}

static void
add_span(struct buffer *line, double seconds, const char *after)
{
	const int whole = (int)MIN(seconds + 1, INT32_MAX);

	if (whole < 60)
		buffer_printf(line, "%d s%s", whole, after);
	else if (whole < 3600)
		buffer_printf(line, "%d min %d s%s", whole / 60, whole % 60, after);
	else
		buffer_printf(line, "%d h %d min%s", whole / 3600, whole / 60 % 60, after);
}

static void
describe(struct buffer *line, double done, double total, double seconds)
{
	if (done < total) {
		buffer_printf(line, "%d%% of ", (int)(100 * done / total));
		add_bytes(line, total, ", ");
		add_bytes(line, done / seconds, "/s, ");
		add_span(line, (total - done) / done * seconds, " left");
		return;
	}
	add_bytes(line, done, " read, ");
	add_bytes(line, done / seconds, "/s, ");
	add_span(line, seconds - 1, " so far");
}

static void
show(struct bytes line)
{
	struct winsize window;

	/* One that wrapped could not be erased. */
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
		line.size = MIN(line.size, window.ws_col - 1U);
	fprintf(stderr, "\r%.*s\033[K", (int)line.size, line.data);
}

/* In bytes. The total is 0 if it is not known. */
struct headway {
	uint64_t done, total;
};

static struct headway
measure(struct progress_line *self)
{
	if (!self->is_measured)
		self->input_bytes =
		    workload_bytes(self->paths, self->npaths, &self->cli->request, self->schema);
	self->is_measured = true;
	const uint64_t passed = stats.bytes_passed, planned = stats.bytes_to_read;
	const int64_t to_pass = (int64_t)self->input_bytes + stats.bytes_beyond;

	if (planned > 0 || passed == 0)
		return (struct headway){ stats.bytes_read, planned };
	return (struct headway){ passed, self->input_bytes > 0 ? (uint64_t)MAX(to_pass, 0) : 0 };
}

static void
draw(void *context)
{
	struct progress_line *self = context;
	const int64_t waited = milliseconds_now() - self->cli->started;
	struct buffer line = { 0 };

	if (waited < QUIET_MILLISECONDS || !may_draw())
		return;
	const struct headway work = measure(self);
	if (work.done == 0 || (work.total == 0 && waited < QUIET_MILLISECONDS_IF_NO_TOTAL) ||
	    !lock_terminal(F_WRLCK))
		return;
	buffer_printf(&line, "%s: ", self->cli->program->name);
	describe(&line, (double)work.done, (double)work.total,
	    (double)(milliseconds_now() - self->started) / 1000);
	show(buffer_bytes(&line));
	self->is_shown = true;
	buffer_free(&line);
}

/* A program may show its work in several stretches, whose bytes add up unless it starts afresh. */
static int64_t
work_started(void)
{
	static int64_t started;

	if (started == 0 || stats.bytes_passed == 0)
		started = milliseconds_now();
	return started;
}

struct progress_line *
progress_start(const struct cli *cli, char *const *paths, size_t count)
{
	const char *terminal = getenv("TERM");

	if (!isatty(STDERR_FILENO) || (terminal != nullptr && strcmp(terminal, "dumb") == 0))
		return nullptr;
	struct progress_line *self = NEW(struct progress_line);
	const struct outfile *output = cli->outfile;
	const bool is_typed = count > 0 && strcmp(paths[0], "-") == 0 && isatty(STDIN_FILENO);
	const bool is_live = cli_option(cli, OPTION_LIVE) != nullptr ||
	    (cli->input != nullptr && cli->input->is_live);

	*self = (struct progress_line){ cli, paths, count,
		.schema = cli->input != nullptr ? &cli->input->schema : nullptr,
		.shares_output = output != nullptr && (output->is_terminal || output->is_pipe),
		.started = work_started(), .stopping = LOCK_FREE };
	self->prints_rows = self->shares_output && !cli->writes_stream &&
	    (cli->program->options & TAKES(SORT)) != 0 && cli->aggregates.count == 0 &&
	    cli->norder == 0;
	/* It alone knows when the rows begin, so no earlier program of the pipeline may draw. */
	if (self->prints_rows)
		lock_terminal(F_WRLCK);
	if (!is_typed && !is_live)
		self->ticker = ticker_start(draw, self, REDRAW_MILLISECONDS);
	return self;
}

static void
erase(struct progress_line *self)
{
	lock_take(&self->stopping);
	ticker_stop(self->ticker);
	self->ticker = nullptr;
	if (self->is_shown && may_draw())
		show(BYTES(""));
	if (self->is_shown && !self->prints_rows)
		lock_terminal(F_UNLCK);
	self->is_shown = false;
	lock_release(&self->stopping);
}

void
progress_stop(struct progress_line *self)
{
	if (self != nullptr)
		erase(self);
	free(self);
}

static enum flow
give_way_to_rows(void *context, struct block *block, struct error *error)
{
	if (block->rows > 0 || block->nasides > 0)
		erase(context);
	return FLOW_ON;
}

/* On the way to a file it stays, since merging what was spilled can take as long as reading did. */
static bool
give_way_to_answer(void *context, struct error *error)
{
	if (((struct progress_line *)context)->shares_output)
		erase(context);
	return true;
}

static void
stop(void *context)
{
	progress_stop(context);
}

struct step
progress_step(const struct cli *cli)
{
	struct progress_line *self = progress_start(cli, cli->inputs, cli->ninputs);

	if (self == nullptr)
		return (struct step){ 0 };
	return (struct step){ .run = self->prints_rows ? give_way_to_rows : nullptr,
		.context = self,
		.finish = give_way_to_answer,
		.free = stop };
}
