# SPDX-License-Identifier: GPL-2.0-or-later
# kperf config, and the syntax and places of the files that it reads.

load ../lib/reporting
load ../lib/cache

# Runs kperf with ./etc as /etc.
with_etc() { unshare -m bash -c 'mount --bind etc /etc && exec "$@"' - "$KPERF" "$@"; }

@test "the syntax is read as perf reads it" {
	needs_perf
	cat >.perfconfig <<-'END'
		# mine
		[Report]
		 Sort_order= a,   b  "x  ;y" # why
		 empty=
		[llvm] clang-opt = -DA=\"x\"\
		    -DB=\\n
		[a "Part"]
		k=1
		[report]
		children = yes ; so
		sort_order = c   d
	END
	ok kperf config
	same "$out" "$(lines 'report.sort_order=c d' report.empty= report.children=yes 'llvm.clang-opt=-DA="x" -DB=\n' a.Part.k=1)"
	same "$out" "$(perf config -l)"
	same "$out" "$(kperf config -l)"
	sed -i '$d' .perfconfig
	ok kperf config report.children no.such report.sort_order
	same "$out" "$(lines report.children=yes 'report.sort_order=a, b x  ;y')"
}

@test "a change keeps the rest of the file, its mode and a link to it" {
	mkdir dotfiles
	lines '# top' '[report] ; mine' '  children=true # slow' '  group' '' "# caf"$'\xe9' '[llvm]' "clang-opt = -DA \\" ' -DB' >dotfiles/perf
	printf '[tui]' >>dotfiles/perf
	chmod 640 dotfiles/perf
	ln -s dotfiles/perf .perfconfig
	ok kperf config report.children=false report.group=no report.percent-limit=1 llvm.clang-opt=-DC tui.top=off new.key=1
	empty "$out"
	same "$(<dotfiles/perf)" "$(lines '# top' '[report] ; mine' '  children=false # slow' '  group = no' $'\tpercent-limit = 1' '' \
		"# caf"$'\xe9' '[llvm]' 'clang-opt = -DC' '[tui]' $'\ttop = off' '[new]' $'\tkey = 1')"
	same "$(readlink .perfconfig) $(stat -c %a dotfiles/perf) $(ls dotfiles)" 'dotfiles/perf 640 perf'
	printf '[a]\r\nb = 1\r\n' >.perfconfig
	ok kperf config a.b=2 a.c=3
	same "$(<.perfconfig)" $'[a]\r\nb = 2\r\n\tc = 3\r'
}

@test "any value comes back as it was given, also to perf" {
	needs_perf
	umask 022
	for value in 'x # y' ' a  b ' 'c=d;e' "q\"\\n\\" 'é'; do
		ok kperf config "a.b=$value" a.b
		same "$out" "a.b=$value"
		same "$(perf config a.b)" "a.b=$value"
	done
	same "$(stat -c %a .perfconfig)" 644
	ok kperf config $'a.b=1\n[evil]\nx=\e' a.b evil.x
	same "$out" 'a.b=1\x0a[evil]\x0ax=\x1b'
}

@test "writers at the same time lose nothing" {
	for key in a b c d e f; do
		kperf config "keys.$key=1" &
	done
	wait
	same "$(count "$(kperf config)")" 6
}

@test "options and variables choose the files" {
	needs_namespaces
	mkdir etc
	ok with_etc config --system a.both=system a.system=1
	ok with_etc config a.both=user
	PERF_CONFIG=other ok with_etc config a.other=1
	same "$(with_etc config)" "$(lines a.both=user a.system=1)"
	same "$(with_etc config --system)" "$(lines a.both=system a.system=1)"
	same "$(PERF_CONFIG=other with_etc config --user)" a.both=user
	same "$(PERF_CONFIG=other with_etc config)" a.other=1
	same "$(PERF_CONFIG_NOSYSTEM=1 with_etc config)" a.both=user
	same "$(PERF_CONFIG_NOGLOBAL=true with_etc config a.both)" a.both=system
	same "$(PERF_CONFIG_NOGLOBAL=0 with_etc config a.both)" a.both=user
}

@test "mistakes change nothing" {
	lines '[a]' b=1 >.perfconfig
	for operand in nodot .a a. a.c= 'a b.c=1' a.1=1 --list; do
		misused config a.b=2 "$operand"
	done
	misused config --user --system
	PERF_CONFIG=/dev/null refused config a.b=2
	has "$err" 'not a regular file'
	lines '???' c=2 >>.perfconfig
	refused config a.b=2
	has "$err" '.perfconfig:3: expected [SECTION] or KEY = VALUE; correct that first'
	refused config
	same "$out" a.b=1
	same "$(<.perfconfig)" "$(lines '[a]' b=1 '???' c=2)"
}

@test "a mistyped key or section is a bad line, not a setting that nothing reads" {
	for line in 'children false' 'children: false' 'sort order = comm' '[call graph]' '[]' '[report'; do
		lines '[report]' "$line" >.perfconfig
		refused config
		has "$err" '.perfconfig:2: expected [SECTION] or KEY = VALUE'
	done
	misused config a..b=1
}

@test "a setting is listed once, whatever its case, and a bare key gets its value in place" {
	lines '[a "B"]' k=1 '[c]' 'bare   # why' '[A "b"]' K=2 j=3 >.perfconfig
	ok kperf config c.bare=no
	has_line "$(<.perfconfig)" 'bare = no # why'
	ok kperf config
	same "$out" "$(lines a.b.k=2 a.b.j=3 c.bare=no)"
}
