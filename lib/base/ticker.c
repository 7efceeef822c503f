#include "base/ticker.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/memory.h"

struct ticker {
	void (*tick)(void *);
	void *context;
	int milliseconds;
	int stop_event;
	pthread_t thread;
};

static void *
run(void *argument)
{
	const struct ticker *self = argument;
	struct pollfd stop = { .fd = self->stop_event, .events = POLLIN };

	while (poll(&stop, 1, self->milliseconds) == 0)
		self->tick(self->context);
	return nullptr;
}

struct ticker *
ticker_start(void (*tick)(void *), void *context, int milliseconds)
{
	struct ticker *self = NEW(struct ticker);
	sigset_t all, before;

	*self =
	    (struct ticker){ tick, context, milliseconds, .stop_event = eventfd(0, EFD_CLOEXEC) };
	/* A signal that another thread holds off for a moment must not get in through this one. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	const bool runs =
	    self->stop_event >= 0 && pthread_create(&self->thread, nullptr, run, self) == 0;
	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	if (runs)
		return self;
	if (self->stop_event >= 0)
		close(self->stop_event);
	free(self);
	return nullptr;
}

void
ticker_stop(struct ticker *self)
{
	if (self == nullptr)
		return;
	eventfd_write(self->stop_event, 1);
	pthread_join(self->thread, nullptr);
	close(self->stop_event);
	free(self);
}
