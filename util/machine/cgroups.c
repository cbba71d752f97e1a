// SPDX-License-Identifier: GPL-2.0-or-later
#include "machine/cgroups.h"

static bool apply_cgroup(struct cgroups *cgroups, struct cursor body)
{
	u64 id = cursor__u64(&body);
	const char *path = cursor__string(&body);

	if (path)
		hashmap__set(&cgroups->paths, id,
			     intern__add(&cgroups->values, path, strlen(path)) + 1ULL);
	return path;
}

static bool apply_namespaces(struct cgroups *cgroups, struct cursor body)
{
	cursor__u32(&body); /* the pid */

	u32 tid = cursor__u32(&body);
	struct cursor all =
		cursor__take_array(&body, cursor__u64(&body), sizeof(struct namespace_id));
	struct namespace_id id;

	cursor__take_array(&all, CGROUP_NS_INDEX, sizeof(id));
	id.device = cursor__u64(&all);
	id.inode = cursor__u64(&all);
	hashmap__set(&cgroups->namespaces, tid,
		     intern__add(&cgroups->values, &id, sizeof(id)) + 1ULL);
	return !body.overrun;
}

bool cgroups__apply(struct cgroups *cgroups, const struct record *record)
{
	return record->type == PERF_RECORD_CGROUP ? apply_cgroup(cgroups, record->body) :
						    apply_namespaces(cgroups, record->body);
}

const char *cgroups__path(const struct cgroups *cgroups, u64 id)
{
	u64 number = hashmap__get(&cgroups->paths, id);

	return number ? intern__get(&cgroups->values, number - 1) : NULL;
}

struct namespace_id cgroups__namespace(const struct cgroups *cgroups, s32 tid)
{
	u64 number = hashmap__get(&cgroups->namespaces, (u32)tid);

	return number ? *(const struct namespace_id *)intern__get(&cgroups->values, number - 1) :
			(struct namespace_id){};
}

void cgroups__free(struct cgroups *cgroups)
{
	intern__free(&cgroups->values);
	hashmap__free(&cgroups->paths);
	hashmap__free(&cgroups->namespaces);
}
