// SPDX-License-Identifier: GPL-2.0-or-later
#include "bench/sched.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "bench/resources.h"
#include "bench/workers.h"

#define MESSAGE_SIZE 100

/* A thread that is done closes its descriptors, so that none waits for one that has failed. */
struct group {
	const struct sched_bench *bench;
	int readers[MESSAGING_GROUP_SIZE], writers[MESSAGING_GROUP_SIZE];
	u32 senders_done;
};

typedef VEC(struct group *) group_vec;

static void close_all(int fds[MESSAGING_GROUP_SIZE])
{
	for (int i = 0; i < MESSAGING_GROUP_SIZE; i++)
		guard__close(&(int){ take_fd(&fds[i]) });
}

static void close_group(struct group *group)
{
	close_all(group->readers);
	close_all(group->writers);
}

static void free_groups(group_vec *groups)
{
	vec__for_each(group, groups) {
		close_group(*group);
		free(*group);
	}
	vec__free(groups);
}

static struct error *send_round(const struct group *group)
{
	static const char message[MESSAGE_SIZE];

	for (int i = 0; i < MESSAGING_GROUP_SIZE; i++)
		for (ssize_t sent = 0, size; sent < MESSAGE_SIZE; sent += size)
			if ((size = write(group->writers[i], message, MESSAGE_SIZE - sent)) < 0)
				return resources__error("send a message");
	return NULL;
}

static struct error *run_sender(struct workers *workers UNUSED, void *context, size_t index UNUSED)
{
	struct group *group = context;
	struct error *err = NULL;

	for (u64 loop = 0; loop < group->bench->loops && !err; loop++)
		err = send_round(group);
	if (__atomic_add_fetch(&group->senders_done, 1, __ATOMIC_ACQ_REL) == MESSAGING_GROUP_SIZE)
		close_all(group->writers);
	return err;
}

static struct error *run_receiver(struct workers *workers UNUSED, void *context, size_t index)
{
	struct group *group = context;
	AUTO_CLOSE int fd = take_fd(&group->readers[index]);
	u64 left = group->bench->loops * MESSAGING_GROUP_SIZE * MESSAGE_SIZE;
	char message[MESSAGE_SIZE];
	ssize_t size = 0;

	while (left && (size = read(fd, message, min(left, sizeof(message)))) > 0)
		left -= size;
	return size < 0 ? resources__error("receive a message") : NULL;
}

static struct error *open_channels(struct group *group)
{
	memset(group->readers, -1, sizeof(group->readers));
	memset(group->writers, -1, sizeof(group->writers));
	for (int i = 0, ends[2]; i < MESSAGING_GROUP_SIZE; i++) {
		if (group->bench->pipes ? pipe2(ends, O_CLOEXEC) :
					  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
			return resources__error(group->bench->pipes ? "make a pipe" :
								      "make a pair of sockets");
		group->readers[i] = ends[0];
		group->writers[i] = ends[1];
	}
	return NULL;
}

static struct error *add_group(struct workers *workers, struct group *group)
{
	TRY(open_channels(group));
	TRY(workers__add(workers, MESSAGING_GROUP_SIZE, run_receiver, group));
	TRY(workers__add(workers, MESSAGING_GROUP_SIZE, run_sender, group));
	/* The processes have their own copies, and those of later groups need none. */
	if (workers->are_processes)
		close_group(group);
	return NULL;
}

struct error *sched_bench__messaging(void *context, struct bench_result *result)
{
	const struct sched_bench *bench = context;
	GUARD(free_groups) group_vec groups = {};
	AUTO_WORKERS struct workers workers = { .are_processes = !bench->threads };

	resources__raise_descriptor_limit();
	while (groups.len < bench->groups) {
		struct group *group = *vec__push(&groups, xcalloc(1, sizeof(*group)));

		group->bench = bench;
		TRY(add_group(&workers, group));
	}
	return workers__start(&workers) ?: workers__finish(&workers, &result->elapsed);
}
