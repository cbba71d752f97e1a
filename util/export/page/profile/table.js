// SPDX-License-Identifier: GPL-2.0-or-later
// The table of the hottest functions.

import { byId, element, navigateRows, refill } from '../common/dom.js';
import { counted } from '../common/format.js';
import { activeRow, nameCells, nameHeadings, roomForNames, shareCell } from './cells.js';
import { changeMark } from './describe.js';
import { sumFunctions } from './functions.js';
import { areFunctionsNoise } from './noise.js';
import { memo } from './view.js';

/** @typedef {{key: string, title: string, part: 'self' | 'total', side?: number}} Column without a side, a change */

const ROWS_AT_A_TIME = 100;

/** @type {Column[]} */
const COLUMNS = [
	{ key: '', title: 'Self', part: 'self', side: 0 },
	{ key: 'total', title: 'Total', part: 'total', side: 0 },
];

/** @type {Column[]} */
const COMPARED_COLUMNS = [
	{ key: '', title: 'Δ Self', part: 'self' },
	{ key: 'total', title: 'Δ Total', part: 'total' },
	{ key: 'old', title: 'Old Self', part: 'self', side: 0 },
	{ key: 'new', title: 'New Self', part: 'self', side: 1 },
];

export class FunctionTable {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./view.js').View} view
	 * @param {() => void} showPicked
	 */
	constructor(url, view, showPicked) {
		this.url = url;
		this.view = view;
		this.showPicked = showPicked;
		this.columns = view.profile.compares ? COMPARED_COLUMNS : COLUMNS;
		this.limit = ROWS_AT_A_TIME;
		this.kept = { sums: memo(), order: memo(), noise: memo(), width: memo() };
		navigateRows(byId('rows'));
		byId('more').onclick = () => { this.limit *= 4; this.render(this.view); };
		new ResizeObserver(() => this.kept.width([byId('functions').clientWidth], () => this.render(this.view)))
			.observe(byId('functions'));
	}

	/**
	 * @param {import('./functions.js').FunctionRow} row
	 * @param {Column} column
	 */
	figure(row, { part, side }) {
		const { selection } = this.view;

		return side === undefined ? selection.change(row[part]) : selection.share(row[part], side);
	}

	/** @param {Column} sortedBy */
	showHeadings(sortedBy) {
		const figures = this.columns.map(column => element('th',
			{ className: `number ${column.key}`, ariaSort: column === sortedBy ? 'descending' : null },
			element('button', { onclick: () => this.url.set({ sort: column.key }) }, column.title)));

		refill(byId('columns'), [...figures, ...nameHeadings()]);
	}

	/**
	 * A search lists its matches wherever they are. Else the table follows the graph's zoom.
	 * @param {Column} sortedBy
	 */
	findRows(sortedBy) {
		const { tree, selection, matches, functions, panel, profile } = this.view;
		const within = matches || panel !== 'graph' ? tree.root : this.view.zoomed;
		const sums = this.kept.sums([within], () =>
			within.parent ? sumFunctions(selection, tree.stacksOf(within)) : functions);
		const rows = this.kept.order([sums, matches, sortedBy], () => {
			this.limit = ROWS_AT_A_TIME;
			byId('table-scroller').scrollTop = 0;
			return sums.filter(row => !matches || matches.has[row.label])
				.map(row => ({ row, first: Math.abs(this.figure(row, sortedBy)), second: selection.size(row.total) }))
				.sort((a, b) => b.first - a.first || b.second - a.second).map(({ row }) => row);
		});

		byId('listed').textContent =
			matches ? 'that match' : within.parent ? `on stacks with ${profile.title(within.label)}` : '';
		return { rows, stacks: tree.stacksOf(within) };
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		const { profile, selection, current } = this.view = view;
		const sortedBy = this.columns.find(({ key }) => key === this.url.get('sort')) ?? this.columns[0];

		byId('functions').hidden = Boolean(this.url.get('table'));
		if (this.url.get('table'))
			return;
		this.showHeadings(sortedBy);

		const { rows, stacks } = this.findRows(sortedBy), shown = rows.slice(0, this.limit);
		const noise = this.kept.noise([rows, this.limit], () =>
			profile.compares ? areFunctionsNoise(selection, stacks, shown.map(row => row.label)) : []);
		const room = roomForNames(byId('functions')), stop = Math.max(shown.findIndex(row => row.label === current), 0);

		refill(byId('rows'), shown.map((row, index) => {
			const figures = this.columns.map(column => {
				const value = this.figure(row, column);
				const cell = column.side === undefined ?
					element('td', changeMark(value, noise[index][column.part])) : shareCell(value);

				cell.classList.add('number', column.key || 'self');
				return cell;
			});
			const made = activeRow([...figures, ...nameCells(profile, row.label, room)], index === stop, () => {
				this.url.set({ fn: profile.label(row.label).key });
				this.showPicked();
			});

			made.ariaCurrent = String(row.label === current);
			return made;
		}));
		byId('more').hidden = rows.length <= shown.length;
		byId('more').textContent = `Show more of ${counted(rows.length, 'function')}`;
	}
}
