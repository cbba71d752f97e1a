// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of BPF programs' sections. */
#include "unit.h"

#include "bpf/section.h"

static struct section parsed(const char *name, bool inlines, struct arena *arena)
{
	struct section section = { .inlines = inlines };

	assert_ok(section__parse(&section, name, arena));
	return section;
}

#define assert_same(got, wanted) assert_string_equal((got) ?: "(none)", (wanted) ?: "(none)")

TEST(names_give_a_place)
{
	static const struct {
		const char *name, *spec, *tracepoint, *executable, *module;
	} cases[] = {
		{ "f=vfs_write count file->f_mode", .spec = "f=vfs_write count file->f_mode" },
		{ "inlines=no;func=__x64_sys_dup?", .spec = "func=__x64_sys_dup?" },
		{ "mine:f=g", .spec = "mine:f=g" },
		{ "exec=/my bin/a=b;f=main", "f=main", .executable = "/my bin/a=b" },
		{ " force = on ; module = ext4 ; f=g ", "f=g", .module = "ext4" },
		{ "exec=a;f=ns::g", "f=ns::g", .executable = "a" },
		{ "f=g;return*", .spec = "f=g;return*" },
		{ "f=g;rq[=]cpu_rq*", .spec = "f=g;rq[=]cpu_rq*" },
		{ "force=no;f=a.c;total += *", .spec = "f=a.c;total += *" },
		{ "exec=do_execve", .spec = "exec=do_execve" },
		{ "sched:sched_switch", .tracepoint = "sched:sched_switch" },
		{ "tracepoint/sched/sched_switch", .tracepoint = "sched:sched_switch" },
		{ "tp/sched/sched_switch", .tracepoint = "sched:sched_switch" },
		{ "kprobe/vfs_read", .spec = "vfs_read" },
		{ "kretprobe/vfs_read", .spec = "vfs_read%return" },
		{ "uprobe//bin/a:ns::f", "ns::f", .executable = "/bin/a" },
		{ "uretprobe/./a:f", "f%return", .executable = "./a" },
	};
	AUTO_ARENA struct arena arena = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct section section = parsed(cases[i].name, true, &arena);

		assert_same(section.spec, cases[i].spec);
		assert_same(section.tracepoint, cases[i].tracepoint);
		assert_same(section.executable, cases[i].executable);
		assert_same(section.module, cases[i].module);
	}
}

TEST(booleans_have_four_spellings)
{
	static const char *const words[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };
	AUTO_ARENA struct arena arena = {};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		bool value = i % 2;
		const char *name =
			arena__printf(&arena, "inlines=%s;force=%s;f=g", words[i], words[i ^ 1]);
		struct section section = parsed(name, !value, &arena);

		assert_int_equal(section.inlines, value);
		assert_int_equal(section.force, !value);
	}
}

TEST(inlines_keeps_its_default_except_in_libbpfs_sections)
{
	AUTO_ARENA struct arena arena = {};

	assert_true(parsed("f=g", true, &arena).inlines);
	assert_false(parsed("f=g", false, &arena).inlines);
	assert_false(parsed("f=g", true, &arena).force);
	assert_false(parsed("kprobe/g", true, &arena).inlines);
}

TEST(mistakes_are_pointed_at)
{
	static const struct {
		const char *name, *reason;
		int column;
	} cases[] = {
		{ "inline=no;f=g", "'inline'; the valid ones are exec, module, inlines and force",
		  0 },
		{ "force=1;colour=red;f=g", "unknown key 'colour'", 8 },
		{ "f=g;rq=cpu_rq*", "write its = as [=]", 0 },
		{ "inlines=maybe;f=g", "yes, no, true, false, on, off, 1 and 0", 8 },
		{ "force=;f=g", "'' is no value for force", 6 },
		{ "exec=;f=g", "exec needs a path", 5 },
		{ "module=;f=g", "module needs a name or a path", 7 },
		{ "exec=a;module=b;f=g", "cannot be used together", 7 },
		{ "force=yes;sched:sched_switch", "a tracepoint takes no settings", 0 },
		{ "force=yes;", "expected [KEY=VALUE;]", 10 },
		{ "exec=a;main", "expected [KEY=VALUE;]", 7 },
		{ "vfs_write", "expected [KEY=VALUE;]", 0 },
		{ "", "expected [KEY=VALUE;]", 0 },
		{ "fentry/vfs_write", "kprobe/FUNC", 0 },
		{ "uprobe/main", "uprobe/PATH:FUNC", 0 },
		{ "tp/sched", "tracepoint/SUBSYSTEM/EVENT", 0 },
	};
	AUTO_ARENA struct arena arena = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *name = cases[i].name;
		const char *caret =
			arena__printf(&arena, "\n  %s\n  %*s^", name, cases[i].column, "");

		assert_error(section__parse(&(struct section){}, name, &arena), cases[i].reason);
		assert_error(section__parse(&(struct section){}, name, &arena), caret);
	}
}

RUN_TESTS(T(names_give_a_place), T(booleans_have_four_spellings),
	  T(inlines_keeps_its_default_except_in_libbpfs_sections), T(mistakes_are_pointed_at))
