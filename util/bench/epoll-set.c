// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/epoll-set.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/text.h"
#include "bench/resources.h"
#include "io/log.h"

struct error *epoll__control(int instance, int operation, int fd, u32 events)
{
	struct epoll_event event = { events, { .fd = fd } };

	return epoll_ctl(instance, operation, fd, &event) ?
		       resources__error("change what an epoll instance watches") :
		       NULL;
}

static struct error *add_chain(struct epoll_set *set)
{
	int *levels = vec__push(&set->chains, {})->levels;

	for (size_t i = 0; i <= set->bench->nesting; i++) {
		levels[i] = epoll_create1(EPOLL_CLOEXEC);
		if (levels[i] < 0)
			return resources__error("make an epoll instance");
		vec__push(&set->instances, levels[i]);
		TRY(i ? epoll__control(levels[i - 1], EPOLL_CTL_ADD, levels[i], EPOLLIN) : NULL);
	}
	return NULL;
}

struct error *epoll_set__open(struct epoll_set *set)
{
	const struct epoll_bench *bench = set->bench;

	resources__raise_descriptor_limit();
	while (set->chains.len < (bench->own_instances ? bench->threads : 1))
		TRY(add_chain(set));
	while (set->eventfds.len < bench->threads * bench->descriptors) {
		int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

		if (fd < 0)
			return resources__error("make an eventfd");
		vec__push(&set->eventfds, fd);
	}
	log__debug("Opened %zu epoll instance%s and %zu eventfd%s", set->instances.len,
		   plural(set->instances.len), set->eventfds.len, plural(set->eventfds.len));
	return NULL;
}

void epoll_set__close(struct epoll_set *set)
{
	vec__for_each(fd, &set->instances)
		close(*fd);
	vec__for_each(fd, &set->eventfds)
		close(*fd);
	vec__free(&set->instances);
	vec__free(&set->eventfds);
	vec__free(&set->chains);
}

struct thread_result epoll_set__new_result(const struct epoll_set *set, size_t thread)
{
	const int *fds = epoll_set__eventfds(set, thread);

	return (struct thread_result){ .first = fds, .last = fds + set->bench->descriptors - 1 };
}
