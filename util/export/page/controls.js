// SPDX-License-Identifier: GPL-2.0-or-later
// Ties the controls, the tooltip and the table to the graph. Names enter the page only as text nodes.

const TABLE_ROWS = 200;
const $ = id => document.getElementById(id);
const graph = new Graph($('canvas'), $('scroller'));
const state = { threadTests: [], functions: [], sortColumn: 0 };
let profile;

function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...children);
	return made;
}

const percent = share => `${(100 * share).toFixed(2)}%`;
const signed = share => (share > 0 ? '+' : share < 0 ? '−' : '') + percent(Math.abs(share));
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
const eachSide = describe => profile.sides.map((_, side) => describe(side)).join(' → ');
const shares = periods => eachSide(side => percent(graph.tree.share(periods, side)));
const trend = change => change > 0 ? 'grew' : change < 0 ? 'shrank' : '';

function duration(nanoseconds) {
	const [unit, size] = [['s', 1e9], ['ms', 1e6]].find(([, size]) => nanoseconds >= size) ?? ['µs', 1e3];
	return `${(nanoseconds / size).toFixed(2)} ${unit}`;
}

const isOfEvent = series => series.event.name === $('event').value;

function amount(periods) {
	const clock = profile.series.find(isOfEvent)?.event.clock;
	return eachSide(side => clock ? duration(periods[side]) : counted(periods[side], 'event'));
}

const sampleCount = node => eachSide(side => counted(node.samples[side], 'sample'));

// The entries of a map from a key to its series, the heaviest first.
function groupSeries(list, keyOf) {
	const groups = new Map();
	for (const series of list) {
		const key = keyOf(series), group = groups.get(key) ?? { key, members: [], period: 0 };
		group.members.push(series);
		group.period += series.period;
		groups.set(key, group);
	}
	return [...groups.values()].sort((a, b) => b.period - a.period);
}

// Two recordings have different thread ids, so a comparison picks threads by name only.
function listThreads() {
	const all = profile.series.filter(isOfEvent), total = all.reduce((sum, { period }) => sum + period, 0);
	const chosen = $('thread').selectedOptions[0]?.dataset.name;
	const add = (name, period, test) => {
		const shown = period === null || profile.compares ? name : `${name} · ${percent(period / (total || 1))}`;
		const option = new Option(shown, state.threadTests.push(test) - 1, false, name === chosen);
		option.dataset.name = name;
		$('thread').append(option);
	};

	state.threadTests = [];
	$('thread').replaceChildren();
	add('All threads', null, () => true);
	for (const { key: name, members, period } of groupSeries(all, series => series.thread.name)) {
		const threads = profile.compares ? [] : groupSeries(members, series => series.thread.tid);
		if (threads.length !== 1)
			add(threads.length ? `${name} (${threads.length} threads)` : name, period, thread => thread.name === name);
		for (const { key: tid, period } of threads)
			add(`${threads.length > 1 ? '\u2003' : ''}${name} ${tid}`, period,
				thread => thread.name === name && thread.tid === tid);
	}
}

function tableColumns() {
	const share = (title, part, side) => ({ title, value: row => graph.tree.share(row[part], side) });
	const change = (title, part) => ({ title, value: row => graph.tree.change(row[part]), isChange: true });

	return profile.compares ?
		[change('Δ Self', 'self'), change('Δ Total', 'total'), share('Self before', 'self', 0), share('Self after', 'self', 1)] :
		[share('Self', 'self', 0), share('Total', 'total', 0)];
}

function tableRow(row, columns) {
	const { name, binary } = row.label;
	const cells = columns.map(({ value, isChange }) => {
		const cell = element('td', { className: 'number' }, (isChange ? signed : percent)(value(row)));
		if (isChange)
			cell.className += ` ${trend(value(row))}`;
		else
			cell.style.setProperty('--share', percent(value(row)));
		return cell;
	});
	const exact = `/^${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$/`;
	const pick = () => searchFor($('search').value === exact ? '' : exact);

	return element('tr', { tabIndex: 0, onclick: pick, onkeydown: event => event.key === 'Enter' && pick() },
		...cells, element('td', { title: name }, name), element('td', {}, binary));
}

function showTable() {
	const columns = tableColumns(), weight = row => Math.abs(columns[state.sortColumn].value(row));
	const rows = state.functions.filter(row => !graph.found || graph.found.matches[row.id]);
	const heading = ({ title }, index) => element('th', { ariaSort: index === state.sortColumn ? 'descending' : null },
		element('button', { onclick() { state.sortColumn = index; showTable(); } }, title));

	rows.sort((a, b) => weight(b) - weight(a));
	$('columns').replaceChildren(...columns.map(heading),
		...['Function', 'Binary'].map(title => element('th', { className: 'text' }, title)));
	$('rows').replaceChildren(...rows.slice(0, TABLE_ROWS).map(row => tableRow(row, columns)));
	$('more').textContent = rows.length > TABLE_ROWS ? `${counted(rows.length - TABLE_ROWS, 'more function')}; search to find one.` : '';
}

// Plain text matches in any case. Throws if a regular expression is malformed.
function matcher(text) {
	if (!/^\/.+\/$/.test(text))
		return name => name.toLowerCase().includes(text.toLowerCase());
	const pattern = new RegExp(text.slice(1, -1));
	return name => pattern.test(name);
}

function applySearch(tree) {
	const text = $('search').value;
	let test;

	graph.found = null;
	$('matched').value = '';
	try {
		test = text && matcher(text);
	} catch {
		$('matched').value = 'Not a regular expression';
	}
	if (!test)
		return;
	graph.found = tree.search(Uint8Array.from(profile.labels, label => test(label.name)));
	$('matched').value = `Matched ${eachSide(side => percent(tree.share(graph.found.periods, side)))}`;
}

function searchFor(text) {
	if ($('search').value !== text)
		$('search').value = text;
	applySearch(graph.tree);
	graph.draw();
	showTable();
}

function zoom(node, tree = graph.tree) {
	graph.show(tree, node);
	$('tip').hidden = true;
	$('reset').hidden = !node.parent;
	$('zoomed').textContent = node.parent ? `${shares(node.periods)} in ${graph.labelOf(node).name}` :
		`${tree.inverted ? 'Callers' : 'Callees'} are below. Click a frame to zoom.`;
	state.functions = tree.functions(node);
	showTable();
}

function rebuild() {
	const test = state.threadTests[$('thread').value];
	const hidden = $('thread').selectedIndex ? [] :
		profile.sides.map(side => side.events.find(event => isOfEvent({ event }))?.hidden);
	const tree = new Tree(profile, series => isOfEvent(series) && test(series.thread), $('invert').ariaPressed === 'true', hidden);
	const span = profile.compares || !profile.sides[0].duration ? '' : ` · recorded over ${duration(profile.sides[0].duration)}`;

	$('summary').textContent = $('event').length ?
		`${sampleCount(tree.root)} of ${$('event').value} · ${amount(tree.root.periods)}${span}` : 'No samples';
	applySearch(tree);
	zoom(tree.root, tree);
}

function invert() {
	$('invert').ariaPressed = $('invert').ariaPressed !== 'true';
	rebuild();
}

function describe(node) {
	const { tree } = graph, { name, binary, kind } = graph.labelOf(node), change = tree.change(node.periods);
	const lines = [
		element('b', {}, name),
		element('small', {}, node.parent ? [binary, kind === 'user' ? '' : kind].filter(Boolean).join(' · ') : ''),
		element('span', {}, `${shares(node.periods)} · ${sampleCount(node)} · ${amount(node.periods)}`),
	];

	if (profile.compares) {
		lines.push(element('span', { className: trend(change) }, `${signed(change)} of the profile`));
	} else if (!tree.inverted) {
		const self = tree.children(node).reduce((rest, child) => rest - child.periods[0], node.periods[0]);
		lines.push(element('span', {}, `${shares([self])} self`));
	}
	return lines;
}

function hover(node, event) {
	const tip = $('tip');

	if (node !== graph.hovered) {
		graph.hovered = node;
		graph.draw();
		tip.replaceChildren(...node ? describe(node) : []);
	}
	tip.hidden = !node;
	$('canvas').style.cursor = node ? 'pointer' : '';
	if (!node)
		return;

	const x = Math.max(0, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8));
	const fitsBelow = event.clientY + 18 + tip.offsetHeight < innerHeight;
	tip.style.translate = `${x}px ${fitsBelow ? event.clientY + 18 : event.clientY - tip.offsetHeight - 10}px`;
}

function setTheme(dark) {
	const kinds = profile.compares ? ['grew', 'shrank'] :
		KINDS.filter(kind => kind !== 'thread' && profile.labels.some(label => label.kind === kind));

	graph.dark = document.documentElement.classList.toggle('dark', dark);
	$('legend').replaceChildren(...kinds.flatMap(kind => [element('i', { style: `background: ${graph.tint(kind)}` }), kind]));
	graph.draw();
}

function pressKey(event) {
	if (event.ctrlKey || event.metaKey || event.altKey)
		return;
	if (event.key === 'Escape' && $('search').value)
		searchFor('');
	else if (event.key === 'Escape')
		zoom(graph.tree.root);
	else if (event.target.matches('input, select'))
		return;
	else if (event.key === '/')
		$('search').focus();
	else if (event.key === 'i')
		invert();
	else
		return;
	event.preventDefault();
}

function listen() {
	const prefersDark = matchMedia('(prefers-color-scheme: dark)');

	$('event').onchange = () => { listThreads(); rebuild(); };
	$('thread').onchange = rebuild;
	$('invert').onclick = invert;
	$('search').oninput = () => searchFor($('search').value);
	$('reset').onclick = () => zoom(graph.tree.root);
	$('theme').onclick = () => setTheme(!graph.dark);
	$('canvas').onmousemove = event => hover(graph.nodeAt(event), event);
	$('canvas').onmouseleave = () => hover(null);
	$('canvas').onclick = event => graph.nodeAt(event) && zoom(graph.nodeAt(event));
	document.onkeydown = pressKey;
	prefersDark.onchange = () => setTheme(prefersDark.matches);
	setTheme(prefersDark.matches);
}

async function start() {
	profile = new Profile(await unpack($('data').textContent));

	const sampled = new Set(profile.series.map(series => series.event.name).filter(name => name !== null));
	const events = new Set(profile.sides.flatMap(side => side.events.map(event => event.name)));

	$('title').textContent = eachSide(side => profile.sides[side].file);
	document.title = `${$('title').textContent} · kperf`;
	$('event').append(...[...events].filter(name => sampled.has(name)).map(name => new Option(name, name)));
	$('event').hidden = sampled.size < 2;
	listThreads();
	rebuild();
	listen();
}

start()
	.catch(error => { $('summary').textContent = `This profile cannot be shown: ${error.message}`; })
	.finally(() => { document.body.ariaBusy = false; });
