# SPDX-License-Identifier: GPL-2.0-or-later
# Events that outlive the build they were made for, and processes that outlive their files.

load ../lib/common
load ../lib/probing

EVENTS=/sys/kernel/tracing/uprobe_events

setup() {
	enter_sandbox
	needs_uprobes
	group=stale_$$
	background=()
	cat >shop.c <<-'C'
		#include <stdio.h>
		#include <unistd.h>
		struct order { long before[EDITION]; int amount; };
		__attribute__((noipa)) long filler(void) {
			long sum = 0;
			for (int i = 0; i < 3; i++)
				__asm__ volatile(".rept %c1\naddq $0x1010101, %0\n.endr" : "+r"(sum) : "i"(EDITION * 9));
			return sum;
		}
		__attribute__((noipa)) int SELL(struct order *order) { return order->amount; }
		__attribute__((noipa)) int sell_out(void) { return 0; }
		int serve(int wait) {
			struct order order = { .amount = EDITION * 100 };
			for (char c; wait && read(0, &c, 1) == 1; write(1, &c, 1))
				SELL(&order);
			return printf("%lx %d\n", filler(), SELL(&order) + sell_out()) < 0;
		}
	C
	echo 'int serve(int); int main(int argc, char **argv) { return serve(argc > 1); }' >main.c
}

teardown() {
	stop_background
	kperf probe -q -d "$group:*" || true
}

build() { gcc -g -O1 -w -DEDITION="$2" -DSELL="${name:-sell}" shop.c main.c -o "$1" "${@:3}"; } # FILE EDITION FLAG...
add() { ok kperf probe -x ./shop "$group:sell=sell order->amount"; }

amounts_are() { # AMOUNTS [EVENTS]
	ok kperf trace -e "${2:-$group:sell}" -- ./shop
	has_line "$out" "$(./shop)"
	same "$(grep -oP "$group:sell: .* amount=\K.*" <<<"$out" | xargs)" "$1"
}

serve() { # PROGRAM
	mkfifo in out
	exec 7<>in 8<>out
	"$1" wait <in >out 7>&- 8>&- &
	server=$!
	background+=("$server")
	sh -c "$ASK"
}
ASK='printf ab >in; head -c2 out >/dev/null'

served_amounts_are() { # AMOUNTS OPTION...
	ok kperf trace -p "$server" "${@:2}" -- sh -c "$ASK"
	same "$(grep -oP 'amount=\K.*' <<<"$out" | xargs)" "$1"
}

@test "an event follows a file that is copied over or renamed over, whatever its build-id" {
	for id in sha1 none 0xfeedfeedfeedfeedfeedfeedfeedfeedfeedfeed; do
		build shop 1 "-Wl,--build-id=$id"
		build next 2 "-Wl,--build-id=$id"
		add
		amounts_are 100
		err_lacks stale
		cp next shop
		HOME=$PWD/elsewhere amounts_are 200
		has "$err" "$group:sell is stale ($PWD/shop has changed)"
		build next 3 "-Wl,--build-id=$id"
		mv next shop
		amounts_are 300
		ok kperf probe -d "$group:sell"
		absent "/run/kperf/events/$group:sell"
	done
}

@test "so it does by glob, in a group, under a filter, in stat and in record" {
	build shop 1
	add
	ok kperf probe -x ./shop "$group:out=sell_out"
	build shop 2
	amounts_are 200 "$group:*"
	amounts_are 200 "{$group:out,$group:sell}"
	ok kperf stat -x, -e "$group:sell" --filter 'amount == 200' -e "$group:out" ./shop
	matches "$err" $'\n'"1,,$group:sell,.*"$'\n'"1,,$group:out,"
	ok kperf record -e "$group:sell" ./shop
	ok kperf script -F event,trace,ip,sym
	matches "$out" "$group:sell: .* amount=200 .* sell$"
}

@test "a stale event is listed as such, and adding it again replaces it" {
	build shop 1
	add
	touch shop
	ok kperf probe -l "$group:*"
	lacks "$out" '[stale'
	refused probe -x ./shop "$group:sell=sell order->amount"
	build shop 2
	ok kperf probe -l "$group:*"
	matches "$out" "\(on sell in $PWD/shop with amount\) \[stale: $PWD/shop has "
	# A batch that fails puts the event back, and it is still known to be stale.
	refused probe -x ./shop -a "$group:sell=sell order->amount" -a "$group:sell=sell_out"
	amounts_are 200
	add
	has "$err" "Removed event: $group:sell"
	amounts_are 200
	err_lacks 'is stale'
}

@test "one that cannot be resolved again is refused before the command runs" {
	build shop 1
	add
	ok kperf probe -x ./shop "$group:inside=sell+3"
	name=vend build shop 2
	for command in record trace stat; do
		refused "$command" -e "$group:sell" touch ran
		has "$err" "$group:sell is stale"
		has "$err" "no function 'sell'"
	done
	refused top --stdio -e "$group:sell"
	has "$err" "$group:sell is stale"
	build shop 2
	refused stat -e "$group:inside" touch ran
	has "$err" 'one build only'
	rm shop
	refused stat -e "$group:sell" touch ran
	has "$err" "$PWD/shop is gone"
	absent ran
}

@test "another tool's event of the same name is its own, and must lie on an instruction" {
	build shop 1
	add
	build shop 2
	echo "-:$group/sell" >>$EVENTS
	printf '%s\n' "p:$group/sell $PWD/shop:$(offset_of shop sell_out) amount=\\7:u8" >>$EVENTS
	amounts_are 7
	echo "p:$group/torn $PWD/shop:$(($(offset_of shop sell) + 1))" >>$EVENTS
	refused record -e "$group:*" touch ran
	has "$err" "$group:torn is stale"
	absent ran
	ok kperf probe -l "$group:torn"
	has "$out" '[stale: '
}

@test "a process keeps the event of its own build, which then does not stop a run on the new one" {
	build shop 1
	add
	serve ./shop
	build shop 2
	served_amounts_are '100 100' -e "$group:sell"
	err_lacks 'is stale'
	start_kperf held trace -p "$server" -e "$group:sell"
	is_held() { sh -c "$ASK" && [[ -s held ]]; }
	wait_until is_held
	amounts_are 200
	refused probe -x ./shop "$group:sell=sell order->amount"
	has "$err" 'in use'
	kill "$tracer" && wait "$tracer"
	add
	served_amounts_are '100 100' -e "$group:sell"
}

@test "a run fails if its command replaces the probed file and then uses it" {
	build shop 1
	build next 2
	refused stat -x, --exec ./shop --probe sell -- sh -c 'mv next shop && ./shop'
	has "$err" "$PWD/shop was replaced during the run"
	build next 1
	refused stat -x, --exec ./shop --probe sell -- sh -c 'cp next shop && cat shop >/dev/null'
	has "$err" "$PWD/shop was overwritten during the run"
}

@test "a replaced or deleted program is reached through /proc, and by its path with -p" {
	build shop 1
	serve ./shop
	for change in 'build shop 2' 'rm shop'; do
		$change
		for path in "/proc/$server/exe" "/proc/$server/root$PWD/shop" ./shop; do
			served_amounts_are '100 100' -x "$path" --probe 'sell order->amount'
			has "$out" probe_shop:sell
		done
	done
	ok kperf probe -x "/proc/$server/exe" "$group:sell=sell order->amount"
	served_amounts_are '100 100' -e "$group:sell"
}

@test "so is a library, and one that was renamed away is named" {
	library() { gcc -g -O1 -w -shared -fPIC -DEDITION="$1" -DSELL=sell shop.c -o libshop.so; }
	library 1
	gcc main.c -o shop "$PWD/libshop.so"
	serve ./shop
	mv libshop.so libshop.so.old
	library 2
	refused trace -p "$server" -x ./libshop.so --probe sell -- true
	matches "$err" "-x (/proc/$server/map_files/[0-9a-f-]*)"
	link=${BASH_REMATCH[1]}
	mv libshop.so.old libshop.so
	library 2
	for path in "$link" ./libshop.so; do
		served_amounts_are '100 100' -x "$path" --probe 'sell order->amount'
	done
}

@test "a return probe keeps its kind, and is listed by its spec" {
	build shop 1
	ok kperf probe -x ./shop "$group:exits=sell%return amount=\$retval"
	ok kperf probe -x ./shop --uretprobe "$group:kernels=sell%return amount=\$retval"
	ok kperf probe -l "$group:*"
	same "$(count "$out" '\(on sell%return')" 2
	build shop 2
	ok kperf trace -e "$group:*" ./shop
	matches "$out" "$group:exits__return: +\([0-9a-f]+\) amount=200"
	matches "$out" "$group:kernels__return: +\([0-9a-f]+ <- [0-9a-f]+\) amount=200"
}

@test "an event follows the symbolic link that it was added through" {
	build first 1
	build second 2
	ln -s first shop
	add
	ln -sf second shop
	amounts_are 200
	add
	has "$err" "Removed event: $group:sell"
}
