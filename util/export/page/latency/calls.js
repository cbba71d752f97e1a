// SPDX-License-Identifier: GPL-2.0-or-later
// The section of slow calls: how many there are, their time axis and their table.

import { byId } from '../common/dom.js';
import { counted, duration, grouped } from '../common/format.js';
import { showCallDetails } from './call-details.js';
import { labelOf, pairsOf, threadOf } from './model.js';
import { SortedTable } from './sorted-table.js';
import { TimeAxis } from './time-axis.js';

/** @type {import('./sorted-table.js').Column<import('./model.js').Call>[]} */
const CALL_COLUMNS = [
	{ key: 'time', title: 'Time', className: 'time', text: call => call.seconds, value: call => call.time },
	{ key: 'thread', title: 'Thread', className: 'thread', text: threadOf },
	{
		key: 'duration', title: 'Duration', className: 'number',
		text: call => duration(call.duration_ns), value: call => call.duration_ns,
	},
	{ key: 'name', title: 'Name', className: 'name', text: call => call.name },
	{ key: 'arguments', title: 'Arguments', className: 'arguments', text: call => pairsOf(call.arguments).join(' ') },
	{ key: 'result', title: 'Result', className: 'result', text: call => pairsOf(call.results).join(' ') },
];

/** @param {import('./model.js').Head} head */
export function showNoSlowCalls({ threshold_ns: threshold }) {
	byId('search').hidden = byId('slow-views').hidden = true;
	byId('call-count').textContent = threshold === undefined ?
		'None were asked for. Run with --slower-than to list them.' : `None took at least ${duration(threshold)}.`;
}

export class SlowCalls {
	/**
	 * @param {import('./model.js').Run} run it has some
	 * @param {import('../common/url-state.js').UrlState} state
	 */
	constructor(run, state) {
		const { head, calls } = run;

		this.run = run;
		this.state = state;
		this.isCut = head.slow_count > calls.length;
		this.axis = new TimeAxis(run, state);
		this.table = new SortedTable(byId('calls'), CALL_COLUMNS, '-duration', {
			sort: sort => state.set({ sort }),
			pick: ({ id }) => state.set({ call: state.get('call') === `${id}` ? '' : `${id}` }),
		});
		byId('origin').textContent = `When each ended, in seconds after ${run.origin.toFixed(3)}. Drag over a range.`;
		byId('limit').hidden = !this.isCut;
		byId('limit').textContent = `The page keeps the ${grouped(calls.length)} slowest of ` +
			`${grouped(head.slow_count)} slow calls, down to ${duration(calls[calls.length - 1].duration_ns)}. ` +
			'The table of functions and the histograms count every call.';
	}

	/** @param {import('./model.js').View} view */
	describe({ calls, row, bucket, isSearchValid }) {
		const all = counted(this.run.calls.length, this.isCut ? 'kept call' : 'call');

		return !isSearchValid ? 'Not a regular expression' : [
			`${calls.length < this.run.calls.length ? `${grouped(calls.length)} of ` : ''}${all}` +
				` of at least ${duration(this.run.head.threshold_ns ?? 0)}`,
			...row ? [`only ${labelOf(row)}`] : [],
			...bucket ? [`${duration(bucket.from_ns)} to ${duration(bucket.to_ns)}`] : [],
		].join(' · ');
	}

	/** @param {import('./model.js').View} view */
	show(view) {
		byId('call-count').textContent = this.describe(view);
		this.table.show(view.calls, this.state.get('sort'), view.call);
		this.axis.show(view);
		showCallDetails(view.call);
	}
}
