// SPDX-License-Identifier: GPL-2.0-or-later
// The page of kperf latency. Each control changes the URL, and all is drawn from that.

import { byId } from '../common/dom.js';
import { followTheme } from '../common/theme.js';
import { startPage } from '../common/unpack.js';
import { UrlState } from '../common/url-state.js';
import { SlowCalls, showNoSlowCalls } from './calls.js';
import { showFacts } from './facts.js';
import { FunctionTable } from './functions.js';
import { Histograms } from './histograms.js';
import { Run, View } from './model.js';

// Each has its id as its key in the URL.
const FIELDS = ['filter', 'search', 'from', 'to'].map(id => /** @type {HTMLInputElement} */ (byId(id)));
const NOTHING_SELECTED = { row: '', bucket: '', call: '', filter: '', search: '', from: '', to: '' };

/** @param {UrlState} state */
function connectControls(state) {
	for (const field of FIELDS)
		field.oninput = () => state.set({ [field.id]: field.value }, field.id);
	byId('reset').onclick = () => state.set(NOTHING_SELECTED);
	addEventListener('keydown', event => {
		const field = FIELDS.find(one => one === event.target);

		if (event.ctrlKey || event.altKey || event.metaKey)
			return;
		if (event.key === 'Escape')
			state.set(field?.value ? { [field.id]: '' } : NOTHING_SELECTED);
		else if (event.key === '/' && !field)
			byId(byId('search').hidden ? 'filter' : 'search').focus();
		else
			return;
		event.preventDefault();
	});
}

/** @param {import('./model.js').Head} head */
function showRun(head) {
	const run = new Run(head), state = new UrlState(render);
	const functions = new FunctionTable(run, state), histograms = new Histograms(run, state);
	const slowCalls = run.calls.length ? new SlowCalls(run, state) : undefined;

	function render() {
		const view = new View(run, state);

		// A number that is half typed has no value, and must be left alone.
		for (const field of FIELDS.filter(one => one.value !== state.get(one.id)))
			field.value = state.get(field.id);
		histograms.show(view, functions.show(view));
		slowCalls?.show(view);
	}

	showFacts(run);
	if (!slowCalls)
		showNoSlowCalls(head);
	connectControls(state);
	followTheme(render);
	addEventListener('resize', render);
	render();
}

startPage(showRun);
