#include "store/replay.h"

#include <errno.h>
#include <fcntl.h>

struct replay {
	struct codec codec;
	struct arrival *arrival;
	size_t served;
	struct trace trace; /* as far as the survey's */
	struct buffer prints;
};

static bool
read_again(struct replay *replay, struct error *error)
{
	struct arrival *self = replay->arrival;
	struct trace *trace = &replay->trace;
	size_t known = 0;

	replay->served = replay->prints.size = 0;
	if (self->fd < 0 && (self->fd = open(self->path, O_RDONLY | O_CLOEXEC)) < 0)
		return fail(error, "%s: %s", self->path, strerror(errno));
	if ((self->lines.reader == nullptr && !arrival_rewind(self, error)) ||
	    !arrival_read_run(self, &replay->prints, error))
		return false;
	for (size_t at = 0; at < replay->prints.size && trace->lines < self->surveyed.lines;
	    at += sizeof(uint64_t)) {
		trace_add(trace, print_at(&replay->prints, at));
		known += trace->lines <= self->known_lines ? sizeof(uint64_t) : 0;
	}
	lock_take(&self->lock);
	buffer_add(&self->prints, bytes_after(buffer_bytes(&replay->prints), known));
	lock_release(&self->lock);
	return (trace->lines < self->surveyed.lines && !self->lines.ended) ||
	    trace->digest == self->surveyed.digest ||
	    fail(error, "%s: changed while it was being read", arrival_name(self));
}

static bool
pull(struct codec *codec, char *to, size_t room, size_t *got, struct error *error)
{
	struct replay *replay = (struct replay *)codec;
	const struct arrival *self = replay->arrival;

	while (replay->served == self->text.size && !self->lines.ended)
		if (!read_again(replay, error))
			return false;
	*got = MIN(room, self->text.size - replay->served);
	memcpy(to, buffer_bytes(&self->text).data + replay->served, *got);
	replay->served += *got;
	return true;
}

static void
free_replay(struct codec *codec)
{
	struct replay *replay = (struct replay *)codec;

	arrival_close_lines(replay->arrival);
	arrival_close_file(replay->arrival);
	buffer_free(&replay->arrival->text);
	buffer_free(&replay->prints);
	free(replay);
}

struct reader *
replay_open(struct arrival *self, const char *source)
{
	struct replay *replay = NEW(struct replay);

	*replay = (struct replay){ .codec = { pull, free_replay, nullptr },
		.arrival = self,
		.trace = trace_start(source) };
	return reader_named(&replay->codec, arrival_name(self));
}

void
replay_take_prints(struct arrival *self, uint64_t *prints, size_t count)
{
	struct buffer *queue = &self->prints;

	lock_take(&self->lock);
	memcpy(prints, buffer_bytes(queue).data + self->prints_used, count * sizeof(*prints));
	self->prints_used += count * sizeof(*prints);
	if (self->prints_used > queue->size / 2) {
		queue->size -= self->prints_used;
		memmove(queue->data, queue->data + self->prints_used, queue->size);
		self->prints_used = 0;
	}
	lock_release(&self->lock);
}
