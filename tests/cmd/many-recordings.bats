# SPDX-License-Identifier: GPL-2.0-or-later
# report, script, diff and the exports on several recordings at once.

load ../lib/samples
load ../lib/terminal

teardown() { close_terminal; }

# A recording of ./scene, or of BINARY under the path $AT, with COUNT samples in each FUNCTION.
stage_host() { # FILE HOST [COUNT FUNCTION]...
	local i file=$1 host=$2 binary=${BINARY:-scene} path=${AT:-$PWD/scene}
	mkdir -p "$(dirname "$file")"
	{
		lines "host $host" "event cycles 0 0 ${FIELDS-}" 'task 10 10 0 app'
		[[ ${NO_ID-} ]] || echo "build-id $(readelf -n "$binary" | awk '/Build ID/ { print $3 }') $path"
		loaded "$binary" "$path"
		for (( ; $# > 2; )); do
			for ((i = 0; i < $3; i++)); do echo "sample $4 chain=$4,main+1"; done
			set -- "$1" "$2" "${@:5}"
		done
	} | stage_fields "$file"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$FIXTURES/scene" .
	stage_host fleet/web1/a.data web1 5 leaf 2 parse
	stage_host fleet/web1/b.data web1 3 leaf
	stage_host fleet/db1/a.data db1 1 leaf 4 render
}

stage_fleet() { cp -r "$BATS_FILE_TMPDIR"/{fleet,scene} .; }

# Adds up the first column over the lines whose other columns are equal.
summed() { awk '{ n = $1; $1 = ""; total[$0] += n } END { for (key in total) print total[key] key }' | sort; }
counts_of() { kperf report -q -g none --no-children -F sample,comm,dso,sym "$@" | grep .; }
stacks_of() { kperf report -q --format folded "$@" | awk '{ n = $NF; $NF = ""; print n, $0 }'; }

adds_up() { # COMMAND FOLDER
	local file
	same "$("$1" -i "$2" | summed)" "$(for file in "$2"/*; do "$1" -i "$file"; done | summed)"
}

build_toucher() {
	lines 'char pages[1 << 18];' 'int main(void) { for (int i = 0; i < 64; i++) pages[i << 12] = 1; }' >toucher.c
	cc -g -o toucher toucher.c
}

opened() { # REGEX KPERF_ARGUMENT...
	needs_tool strace
	strace -f -o calls -e trace=openat -e status=successful "$PLAIN_KPERF" "${@:2}" >/dev/null 2>&1
	grep -cE "$1" calls
}

@test "real recordings of every kind add up to the sum of their own reports, stacks and samples" {
	needs_sampling
	local record=(record -q -e page-faults:u -c 1) run=(sh -c 'ls / | sort >/dev/null') file
	mkdir all
	ok kperf "${record[@]}" -g -o all/plain "${run[@]}"
	ok kperf "${record[@]}" -g -z -o all/packed "${run[@]}"
	ok kperf "${record[@]}" -m 1024 --call-graph dwarf -o all/dwarf "${run[@]}"
	ok kperf "${record[@]}" -e minor-faults:u -o all/flat "${run[@]}"
	kperf "${record[@]}" -g -o - "${run[@]}" | gzip >all/stream.gz
	needs_perf
	perf_ok record -q -e page-faults:u -c 1 -g -z -o all/perf "${run[@]}"
	perf_ok record -q -e page-faults:u -c 1 -g --threads -o all/folder "${run[@]}"
	adds_up counts_of all
	adds_up stacks_of all
	for file in all/*; do kperf script -q -i "$file"; done >each
	kperf script -q -i all >together
	same_file together each
	at_least "$(wc -l <each)" 1000
	ok kperf report -i all --stats
	matches "$out" "SAMPLE events: +$(kperf script -q -F tid -G -i all | wc -l) "
	ok kperf report -i all
	has "$err" 'there are no stacks in 1 of the recordings'
}

@test "the files of --switch-output are read as a folder" {
	needs_sampling
	mkdir parts
	# shellcheck disable=SC2016 # the inner shell expands it
	ok kperf record -q -e page-faults:u -c 1 -g --switch-output -o parts/perf.data \
		sh -c 'kill -USR2 $PPID; until ls parts/*.2* >/dev/null 2>&1; do sleep 0.01; done; ls'
	adds_up counts_of parts
	same "$(kperf report -q -i parts -g none --no-children -F file | rows "$(cat)" | sort)" "$(ls parts/*)"
}

@test "several -i, a glob in quotes, one that the shell expands and a folder are the same" {
	stage_fleet
	local expected='9 [.] leaf; 4 [.] render; 2 [.] parse'
	rows_are "$expected" -F sample,sym -i fleet/web1/a.data -i fleet/web1/b.data --input=fleet/db1/a.data
	rows_are "$expected" -F sample,sym -i 'fleet/*/*.data'
	rows_are "$expected" -i fleet/*/*.data -F sample,sym
	rows_are "$expected" -F sample,sym -i fleet/*
	rows_are "$expected" -F sample,sym -i fleet
	rows_are '4 [.] render' -F sample,sym -i fleet/* rend
	rows_are "$expected" -F sample,sym -i fleet -i ./fleet/db1/a.data
	has "$err" './fleet/db1/a.data is named twice, and read once'
	refused report -i 'fleet/*.data'
	has "$err" "no recording matches 'fleet/*.data'"
	mkdir none
	refused report -i fleet -i none
	has "$err" 'the folder none holds no recording'
}

@test "in a folder, old, hidden and other files are passed over, and a link back is not followed" {
	stage_fleet
	cp fleet/web1/a.data fleet/web1/a.data.old
	cp -r fleet/web1 fleet/.trash
	echo text | tee fleet/README >fleet/perf.data.2027010100000000.svg
	mkfifo fleet/waiting.data
	ln -s .. fleet/web1/up
	mv fleet/db1/a.data fleet/db1/unnamed
	mv fleet/db1 fleet/data
	rows_are '7 fleet/web1/a.data; 5 fleet/data/unnamed; 3 fleet/web1/b.data' -F sample,file -i fleet
	empty "$err"
}

@test "a file named data does not hide the recordings beside it" {
	stage_fleet
	mv fleet/web1/a.data fleet/web1/data
	mv fleet/web1/b.data fleet/web1/data.2027010100000000
	mv fleet/db1/a.data fleet/db1/data
	echo text >fleet/data
	rows_are '7 fleet/web1/data; 5 fleet/db1; 3 fleet/web1/data.2027010100000000' -F sample,file -i fleet
	empty "$err"
}

@test "a missing recording or a quoted glob after -i's value is not taken for a function's name" {
	stage_fleet
	misused report -i fleet/web1/a.data fleet/web1/gone.data
	has "$err" "there is no file 'fleet/web1/gone.data'"
	misused report -i fleet/web1 'fleet/db*'
	has "$err" 'give a glob its own -i'
	ok kperf report -i fleet 'net/http.(*Server)'
}

@test "a copy of a recording is counted again, with a warning" {
	needs_sampling
	mkdir all
	ok kperf record -q -e page-faults:u -c 1 -o all/1.data true
	ok kperf record -q -e page-faults:u -c 1 -o all/2.data true
	ok kperf report -i all
	err_lacks copies
	gzip -k all/2.data
	ok kperf report -i all
	has "$err" 'all/2.data and all/2.data.gz are copies of one recording, and both are counted'
	adds_up counts_of all
}

@test "host and file are keys and filters, also of one recording" {
	stage_fleet
	rows_are '66.67% web1; 33.33% db1' -s host -i fleet
	ok kperf report -i fleet/db1 --hosts db1,db2
	has "$err" "--hosts 'db2' matched no recording"
	rows_are '8 web1 [.] leaf; 1 db1 [.] leaf' -F sample,host,sym -i fleet --symbol-filter leaf
	rows_are '80.00% [.] leaf; 20.00% [.] parse' -s sym -i fleet --hosts 'web*,mail'
	has "$err" "--hosts 'mail' matched no recording"
	rows_are '7 web1; 5 db1' -F sample,host -i fleet --files a.data
	rows_are '3 fleet/web1/b.data' -F sample,file -i fleet --files '*/web1/b*' --hosts web1
	rows_are '5 db1 fleet/db1/a.data' -F sample,host,file -i fleet/db1 --hosts db1
	same "$(kperf script -i fleet --hosts db1 | wc -l)" 5
	refused report -i fleet --hosts mail
	has "$err" 'no recording matches --hosts'
	refused script -i fleet/db1/a.data --files b.data
	has "$err" 'no recording matches --files'
	misused report -i fleet --hosts ,
}

@test "filters and relative times hold for each recording" {
	stage_fleet
	rows_are '13.33% 2' -F overhead,sample -i fleet -S parse
	rows_are '2 fleet/db1/a.data; 2 fleet/web1/a.data; 2 fleet/web1/b.data' -F sample,file -i fleet --time +0,+1500us
	rows_are '15' -F sample -i fleet -c app --focus 'leaf|parse|render'
	empty "$err"
}

@test "a damaged recording is named, the rest are counted, and the status is 3" {
	stage_fleet
	head -c 50 fleet/db1/a.data >fleet/db1/broken.data
	exits_with 3 report -q -F sample,host -i fleet -i gone.data
	same "$(rows "$out")" "$(lines '10 web1' '5 db1')"
	has "$err" 'fleet/db1/broken.data: the file ends at offset 50'
	has_line "$err" 'gone.data is left out.'
	has "$err" 'the result lacks all or a part of 2 of 5 recordings: fleet/db1/broken.data, gone.data'
	exits_with 3 report -i fleet --format folded -o stacks
	has "$(<stacks)" 'leaf'
	exits_with 3 script -i fleet
	same "$(count "$out")" 15
	exits_with 3 report -i fleet --stats
	exits_with 3 diff fleet/web1 fleet/db1
	has "$out" render
	refused report -i fleet/db1/broken.data -i gone.data
	has "$err" 'none of the recordings can be used'
}

@test "a recording that is counted in part says so, even under -q" {
	stage_fleet
	lines 'event cycles 0 0' 'task 10 10 0 late' 'sample 1' 'record 9 2 70 1 10 1005000000' | stage_fields fleet/short.data
	exits_with 3 report -q -F sample,comm -i fleet
	same "$(rows "$out")" "$(lines '15 app' '1 late')"
	has_line "$err" 'Only a part of fleet/short.data is used.'
	head -c -20 fleet/db1/a.data >fleet/short.data
	exits_with 3 report -q -i fleet
	has "$err" '1 of 4 recordings: fleet/short.data'
	exits_with 3 report -q -i 'fleet/sh*'
	head -c 400 fleet/db1/a.data >fleet/short.data
	exits_with 3 report -q -i fleet --hosts db1
	has "$err" 'fleet/short.data was cut short before the name of its host'
}

@test "a recording that lacks what a key shows is left out, and named" {
	use scene
	FIELDS=weight stage_host all/a.data a 2 leaf
	stage_host all/b.data b 3 leaf
	exits_with 3 report -F sample,local_weight -i all
	same "$(rows "$out")" '2 0'
	has_line "$err" 'all/b.data is left out.'
}

@test "events merge by name in any order, and tracepoints by their own formats" {
	lines 'event a 0 0' 'task 1 1 0 x' 'sample 1' 'event b 0 1' 'sample 1 period=7' | stage_fields 1.data
	lines 'event c 0 2' 'task 1 1 0 x' 'sample 1' 'event b 0 1' 'sample 1 period=20' 'event a 0 0' 'sample 1' |
		stage_fields 2.data
	rows_are '2 2000; 2 27; 1 1000' -F sample,period -i 1.data 2.data
	same "$(grep -o "event '.'" <<<"$out" | xargs)" 'event a event b event c'
	same "$(kperf report -i 1.data 2.data --format json --event b | jq -c '[.events[].period]')" '[0,27,0]'
	lines 'format disk:write size:u4 host:s4' '1 0 1 write size=512 host=6' |
		python3 "$TOP/tests/fixtures/stage-tracepoints.py" >1.data
	rows_are '1 6' -F sample,host -i 1.data
	lines 'format disk:read size:u4' 'format disk:write queue:u8 size:u2' '1 0 1 write queue=3 size=512' |
		python3 "$TOP/tests/fixtures/stage-tracepoints.py" >2.data
	rows_are '2 512' -F sample,size -i 1.data 2.data
	rows_are '1 N/A; 1 0x3' -F sample,queue -i 1.data 2.data
}

@test "a member of a group that only some recordings have is not shown as zero for the others" {
	local a=('event a 0 0' 'task 1 1 0 x' 'sample 1') b=('event b 0 1' 'sample 1') c=('event c 0 2' 'sample 1')
	lines 'host one' "${a[@]}" "${b[@]}" "${c[@]}" group | stage_fields 1.data
	lines 'host two' "${a[@]}" "${b[@]}" group | stage_fields 2.data
	lines 'host three' "${c[@]}" | sed '2a task 1 1 0 x' | stage_fields 3.data
	rows_are '1 1 one; 1 1 two; 1 one' -F sample,host -i 1.data 2.data
	empty "$err"
	rows_are '1 1 one; 1 1 two; 1 one' -F sample,host -i 2.data 1.data
	# As many recordings have c as a, but not the same ones.
	rows_are '1 1 one; 1 1 two; 1 one; 1 three' -F sample,host -i 1.data 2.data 3.data
	rows_are '1 1 1 one; 1 1 0 two' -F sample,host --group -i 1.data 2.data
	has "$err" 'some recordings have only one of a and c'
	lacks "$err" 'a and b'
}

@test "two builds at one path keep their own symbols, and their rows merge by name" {
	printf 'int first(void) { return 1; }\nint second(void) { return 2; }\nint main(void) { return 0; }\n' >app.c
	cc -o old app.c
	{ sed -n 2p app.c && sed 2d app.c; } | cc -o new -x c -
	ok kperf buildid-cache --add old new
	BINARY=old AT=/srv/app stage_host all/a.data a 4 first 1 second
	BINARY=new AT=/srv/app stage_host all/b.data b 2 first
	rows_are '6 app [.] first; 1 app [.] second' -F sample,dso,sym -i all
}

@test "an address without a symbol has a row for each build" {
	local host
	for host in a:one b:two c:one; do
		echo "char build[] = \"${host#*:}\"; int main(void) { return 0; }" | cc -s -o "${host#*:}" -x c -
		lines 'event cycles 0 0' 'task 10 10 0 app' "$(loaded "${host#*:}" "$PWD/${host#*:}.d/app" 2>/dev/null)" "sample $BASE+0x1100" | stage_fields "${host%:*}.data"
		mkdir -p "${host#*:}.d" && cp -n "${host#*:}" "${host#*:}.d/app"
	done
	rows_are '2 app [.] 0x0000000000001100; 1 app [.] 0x0000000000001100' -F sample,dso,sym -s sample -i a.data b.data c.data
}

@test "functions of one name in one binary stay apart" {
	echo 'static void same(void) {} void (*one)(void) = same; int main(void) { return 0; }' >1.c
	echo 'static void same(void) {} void (*two)(void) = same;' >2.c
	cc -o scene 1.c 2.c
	local host at
	for host in a b; do
		{
			lines 'event cycles 0 0' 'task 10 10 0 app' "$(loaded scene)"
			for at in $(nm scene | awk '$3 == "same" { print $1 }'); do echo "sample $BASE+0x$at"; done
		} | stage_fields $host.data
	done
	rows_are '2 [.] same; 2 [.] same' -F sample,sym -i a.data b.data
}

@test "a binary is loaded once, also under other paths, and found at any of them" {
	use scene
	mkdir other
	cp scene other/
	AT=/gone/scene stage_host all/0.data a 1 leaf
	stage_host all/1.data a 2 leaf
	AT=$PWD/other/scene stage_host all/2.data b 4 leaf
	local once i
	once=$(opened '/scene"' report -i all/1.data)
	for i in {3..40}; do cp all/1.data "all/$i.data"; done
	same "$(opened '/scene"' report -i all)" "$once"
	same "$(opened '/scene"' script -i all)" "$once"
	same "$(opened '/scene"' diff all 'all/*.data')" $((2 * once))
	rows_are '4' -F sample -i all -d "$PWD/other/scene"
	NO_ID=1 stage_host bare/1.data a 2 leaf
	cp bare/{1,2}.data
	same "$(opened '/scene"' report -i bare)" "$once"
	(ulimit -n 20 && "$PLAIN_KPERF" report -q -F sample -i all) >total
	same "$(rows "$(<total)")" 83
}

@test "without a build-id, a file that is newer than one recording still serves a later one" {
	needs_sampling
	needs_perf
	build_toucher
	# perf 7 would put it in the mapping records.
	objcopy -R .note.gnu.build-id toucher
	mkdir all
	perf_ok record -q -B -e page-faults:u -c 1 -o all/2.data ./toucher
	cp all/{2,1}.data
	cp all/{2,3}.data
	touch -d '1 hour ago' toucher
	touch -d '2 hours ago' all/{1,3}.data
	adds_up counts_of all
	differs "$(counts_of -i all/1.data)" "$(counts_of -i all/2.data)"
}

cache_kallsyms() { # PATH BUILD_ID LINE...
	mkdir -p ".debug/$1/$2" ".debug/.build-id/${2:0:2}"
	lines "${@:3}" >".debug/$1/$2/kallsyms"
	ln -s "../../$1/$2" ".debug/.build-id/${2:0:2}/${2:2}"
}

stage_boot() { # FILE KERNEL_ID TEXT MODULE
	stage_fields "$1" <<-END
		event cycles 0 0 chain
		build-id $2 [kernel.kallsyms]
		build-id $MODULE_ID /lib/modules/disk.ko
		map $3 0x1000 $3 [kernel.kallsyms]_text
		map $4 0x1000 0 /lib/modules/disk.ko
		task 10 10 0 app
		sample $3+0x110 chain=$3+0x110
		sample $3+0x110 chain=$3+0x110
		sample $4+0x50 chain=$4+0x50,$3+0x210
	END
}

@test "the boots of one kernel share its symbols and stacks, and another kernel gets none of them" {
	local one=1111111111111111111111111111111111111111 two=2222222222222222222222222222222222222222
	MODULE_ID=3333333333333333333333333333333333333333
	cache_kallsyms '[kernel.kallsyms]' $one 'ffffffff81000000 T _text' 'ffffffff81000100 T copy' \
		'ffffffff81000200 T submit' 'ffffffff81001000 T _etext'
	cache_kallsyms lib/modules/disk.ko $MODULE_ID $'0000000000000000 t disk_open\t[disk]' $'0000000000000040 t disk_write\t[disk]'
	mkdir all
	stage_boot all/1.data $one 0xffffffff82000000 0xffffffffc0000000
	stage_boot all/2.data $one 0xffffffff81000000 0xffffffffc0400000
	stage_boot all/3.data $one 0xffffffff82000100 0xffffffffc0000000
	rows_are '6 [k] copy; 3 [k] disk_write' -g none --no-children -F sample,sym -i all
	same "$(kperf report -i all --format json | jq '.stacks | length')" 2
	same "$(opened "$one/kallsyms|11/${one:2}/kallsyms" script -i all)" "$(opened "$one/kallsyms|11/${one:2}/kallsyms" script -i all/1.data)"
	same "$(kperf script -i all)" "$(for file in all/*; do kperf script -i "$file"; done)"
	stage_boot all/4.data $two 0xffffffff82000000 0xffffffffc0000000
	rows_are '6 [k] copy; 4 [k] disk_write; 2 [k] 0xffffffff82000110' -g none --no-children -F sample,sym -i all
	misused report -i all --kallsyms ".debug/[kernel.kallsyms]/$one/kallsyms"
	has "$err" 'all/1.data and all/4.data are of two'
}

@test "generated code has the names of its own process, and a map here is not taken for another host's" {
	mkdir -p all root/tmp
	lines '1000 100 compiled' '2000 100 unused' >root/tmp/perf-10.map
	local host
	for host in a b; do
		lines "host $host" 'event cycles 0 0' 'task 10 10 0 app' 'map 0x1000 0x2000 0 //anon' 'sample 0x1010' |
			stage_fields all/$host.data
	done
	cp all/a.data again.data
	rows_are '2 [.] compiled' -F sample,sym --symfs root -i all/a.data again.data
	rows_are '2 [.] 0x0000000000001010' -F sample,sym --symfs root -i all
}

@test "each archive brings its own binaries, with their lines" {
	needs_sampling
	build_toucher
	mkdir all
	ok kperf record -q -e page-faults:u -c 1 -g ./toucher
	ok kperf archive --all --allow-missing -o all/1.tar.zst
	cp all/{1,2}.tar.zst
	cp perf.data all/0.data
	rm -r toucher .debug
	adds_up counts_of all
	lines_of() { kperf report -q -g none --no-children -F sample,srcline -d toucher "$@" | grep .; }
	adds_up lines_of all
	has "$(lines_of -i all)" toucher.c:
	mkdir temporary
	TMPDIR=$PWD/temporary ok kperf report -i all
	empty "$(ls temporary)"
}

@test "the exports give each sample the host and the labels of its recording" {
	needs_sampling
	needs_tool go
	mkdir all
	ok kperf record -q -e page-faults:u -c 1 --label host=web1 --label zone=east -o all/1.data true
	ok kperf record -q -e page-faults:u -c 1 --label host=web2 -o all/2.data ls
	same "$(kperf report -i all --format json | jq -c '[.threads[] | [.host, .labels.zone, .name]] | unique[]')" \
		"$(lines '["web1","east","true"]' '["web2",null,"ls"]')"
	same "$(kperf script -i all --format jsonl | jq -c '[.host, .labels.zone, .comm]' | uniq)" \
		"$(lines '["web1","east","true"]' '["web2",null,"ls"]')"
	ok kperf report -i all --format pprof -o out.pprof
	ok go tool pprof -symbolize=none -raw out.pprof
	same "$(grep -o 'comm:[^ ]* host:[^ ]*' <<<"$out" | sort -u)" "$(lines 'comm:[ls] host:[web2]' 'comm:[true] host:[web1]')"
}

@test "an export is no more readable than any of its recordings, and never replaces one" {
	stage_fleet
	chmod 600 fleet/web1/b.data
	umask 022
	ok kperf report -i fleet --format html -o out.html
	same "$(stat -c %a out.html)" 600
	refused report -i fleet --format json -o fleet/db1/a.data
	has "$err" 'is the recording itself'
}

@test "headers come one after the other, losses are added up, and listings refuse several" {
	stage_fleet
	local option
	for option in --header --header-only; do
		ok kperf report -i fleet $option
		same "$(grep -E '^# (recording|hostname) ' <<<"$out" | cut -d ' ' -f 4 | xargs)" \
			'fleet/db1/a.data db1 fleet/web1/a.data web1 fleet/web1/b.data web1'
	done
	for option in -D --tasks --mmaps -T --total-cycles; do
		misused report -i fleet "$option"
		has "$err" "$option takes one recording, since"
	done
	misused report -i fleet -i -
	has "$err" 'standard input cannot be one of several recordings'
	misused annotate -i fleet/web1/a.data -i fleet/web1/b.data
	has "$err" 'this command reads one recording'
	refused evlist -i fleet
	has "$err" 'fleet is a folder, and this command reads one recording'
	lines 'event 0' 'task 1 1 0 x' 'samples 1 1' 'lost 5' | "$FIXTURES/stage" >fleet/1.data
	lines 'event 0' 'task 1 1 0 x' 'samples 1 1' 'lost 9' | "$FIXTURES/stage" >fleet/2.data
	ok kperf report -i fleet
	has "$err" 'the kernel lost 14 records'
	has "$err" 'records were lost in 2 of the recordings, most in fleet/2.data: 9'
}

@test "diff takes a side for each -i, subfolders, --hosts, and several runs in its flame graph" {
	stage_fleet
	stage_host new/web1/a.data web1 1 leaf 1 parse
	stage_host new/db1/a.data db1 6 render
	ok kperf diff -q fleet new
	local whole=$out
	has "$whole" '60.00%'
	ok kperf diff -q -i fleet/*/*.data -i new/*/*.data
	same "$out" "$whole"
	ok kperf diff -q --hosts web1 -t , fleet new
	same "$(rows "$out" | cut -d , -f 1,2 | sort)" "$(lines '20.00,+30.00%' '80.00,-30.00%')"
	ok kperf diff --format html fleet new
	has "$(grep -oE 'H4sI[A-Za-z0-9+/=]+' <<<"$out" | base64 -d | zcat | tr -d '\0')" 'the set of 3 recordings'
	misused diff -i fleet
	misused diff -i fleet -i new -- new
}

@test "the browser shows and annotates a set of recordings" {
	stage_fleet
	open_terminal
	type_in 'kperf report -i fleet -s sym'
	cursor_is_on '60.00% [.] leaf'
	press a
	shows 'ret'
}
