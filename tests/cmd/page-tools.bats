# SPDX-License-Identifier: GPL-2.0-or-later
# The driver of the browsers and the lint of the pages: what they do, and what must make them fail.

load ../lib/common
load ../lib/browsing

@test "each step does the same in both browsers" {
	cat >a.html <<-'END'
		<!doctype html><meta charset="utf-8">
		<style>
		#box { width: 200px; height: 100px; margin-top: 2000px; background: #102030; user-select: none }
		@media (prefers-color-scheme: dark) { #box { background: #a0b0c0 } }
		</style>
		<body aria-busy="true"><input id="field"><button>Go</button>
		<select id="list"><option>one<option value="2">two</select><p id="log"></p><div id="box"></div>
		<script>
		const note = text => log.textContent = text;
		setTimeout(() => { note('ready' + location.hash); document.body.ariaBusy = 'false'; }, 200);
		onhashchange = () => note('now' + location.hash);
		list.onchange = () => note(list.value);
		let from;
		box.onmousedown = event => from = event.offsetX;
		box.onmouseup = event => note([event.isTrusted, event.shiftKey, from, event.offsetX, event.offsetY]);
		</script>
	END
	echo '<!doctype html><meta charset="utf-8"><p>other<b>page</b></p>' >b.html
	browse_both 'a.html#1' 'value document.hasFocus()' 'text #log' 'open #2' 'text #log' back fragment forward reload 'text #log' \
		'click #field' 'type old' 'press Control+a' 'type né w' 'value field.value' focused 'press Tab' focused \
		'press Shift+Tab' focused 'select #list = two' 'text #log' 'click Shift+#box' 'text #log' \
		'drag #box @ 10% 5 to @ 150 20%' 'text #log' 'pixel #box' 'prefer dark' 'pixel #box' \
		'size 400 300' 'value [innerWidth, innerHeight]' 'screenshot a.png' 'open b.html' 'text p'
	same "$out" "$(lines true 'ready#1' 'now#2' '#1' 'ready#2' 'né w' '#field' 'button Go' '#field' 2 true,true,100,100,50 \
		true,false,20,150,20 '#102030' '#a0b0c0' '[400,300]' 'other|page')"
	has "$(head -c 4 a.png)" PNG
}

@test "an error in the page or a request for another file fails the run" {
	lines '<!doctype html><meta charset="utf-8"><button onclick="missing()">Go</button>' >error.html
	drive try chromium error.html 'click button'
	same "$status" 1
	has "$err" 'click button: error in the page'
	lines '<!doctype html><meta charset="utf-8"><script src="other.js"></script>' >request.html
	touch other.js
	drive try chromium request.html
	same "$status" 1
	matches "$err" 'request for .*other.js'
}

@test "the lint refuses markup from text, and modules that cannot be joined" {
	needs_page_tools
	mkdir -p util/export/page/{common,one,two}
	cd util/export/page
	lines 'export const shared = history.length;' >common/a.js
	lines 'export const shared = 1, history = 2, own = 3;' >one/a.js
	lines "import { shared as other } from '../common/a.js';" 'export const own = document.body.innerHTML;' \
		'export default other;' >two/a.js
	cd "$HOME"
	try "$TOP/tests/page/node_modules/.bin/eslint" -c "$TOP/tests/page/eslint.config.js" util/export/page/*/*.js
	for text in "'shared' is also" "'history' is also" "without 'as'" innerHTML "without 'default'" '5 problems'; do
		has "$out" "$text"
	done
}
