// SPDX-License-Identifier: GPL-2.0-or-later
// The table of functions, with the columns of the text.

import { byId } from '../common/dom.js';
import { counted, duration, grouped } from '../common/format.js';
import { PERCENTILES } from './model.js';
import { SortedTable } from './sorted-table.js';

/** @typedef {import('./sorted-table.js').Column<import('./model.js').Row>} RowColumn */

/**
 * @param {'total' | 'p50' | 'p90' | 'p99' | 'max'} key
 * @param {string} title
 * @returns {RowColumn}
 */
const durationColumn = (key, title) => ({
	key, title, className: 'number',
	text: row => row.calls ? duration(row[`${key}_ns`]) : '-',
	value: row => row[`${key}_ns`],
});

/**
 * @param {'calls' | 'unfinished' | 'untimed'} key
 * @param {string} title
 * @returns {RowColumn}
 */
const countColumn = (key, title) => ({
	key, title, className: key === 'calls' ? 'number' : 'number rare',
	text: row => grouped(row[key]),
	value: row => row[key],
});

/**
 * @param {import('./model.js').Run} run
 * @returns {RowColumn[]}
 */
function functionColumns({ head, rows }) {
	const items = Object.keys(rows[0].by ?? {});

	return [
		{ key: 'name', title: head.is_span ? 'Span' : 'Function', className: 'name', text: row => row.name },
		...items.map(/** @returns {RowColumn} */ item =>
			({ key: `by:${item}`, title: item, className: 'item', text: row => row.by?.[item] ?? '' })),
		countColumn('calls', 'Calls'),
		{ ...durationColumn('total', 'Total'), share: row => 100 * row.total_ns / (rows[0].total_ns || 1) },
		...PERCENTILES.map(([key, title]) => durationColumn(key, title)),
		...rows.some(row => row.unfinished) ? [countColumn('unfinished', 'Unfinished')] : [],
		...rows.some(row => row.untimed) ? [countColumn('untimed', 'Untimed')] : [],
	];
}

export class FunctionTable {
	/**
	 * @param {import('./model.js').Run} run
	 * @param {import('../common/url-state.js').UrlState} state
	 */
	constructor(run, state) {
		this.run = run;
		this.state = state;
		this.table = new SortedTable(byId('functions'), functionColumns(run), '-total', {
			sort: order => state.set({ order }),
			pick: ({ id }) => state.set({ row: state.get('row') === `${id}` ? '' : `${id}`, bucket: '', call: '' }),
		});
		byId('kind').textContent = run.head.is_span ? 'Spans' : 'Functions';
	}

	/**
	 * @param {import('./model.js').View} view
	 * @returns the rows in the order shown
	 */
	show(view) {
		const all = counted(this.run.rows.length, 'row');

		this.table.show(view.rows, this.state.get('order'), view.row);
		byId('row-count').textContent = !view.isFilterValid ? 'Not a regular expression' :
			view.rows.length < this.run.rows.length ? `${grouped(view.rows.length)} of ${all}` : all;
		return this.table.items;
	}
}
