// SPDX-License-Identifier: GPL-2.0-or-later
// A table that is sorted by its headings, and shows its rows a batch at a time.

import { element, meterCell, navigateRows, refill } from '../common/dom.js';
import { grouped } from '../common/format.js';
import { shorten } from '../common/names.js';

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} key its name in the URL
 * @property {string} title
 * @property {string} className 'name' is shortened to fit; 'number' is sorted largest first
 * @property {(item: Item) => string} text
 * @property {(item: Item) => number} [value] to sort by, in place of the text
 * @property {(item: Item) => number} [share] a percentage, drawn as a bar
 */

const ROWS_AT_A_TIME = 200;
const LETTER_WIDTH = 7.3;
const CELL_PADDING = 16;
const collator = new Intl.Collator('en', { numeric: true });

/** @template {{id: number}} Item */
export class SortedTable {
	/**
	 * @param {HTMLElement} parent
	 * @param {Column<Item>[]} columns
	 * @param {string} usualOrder that of the ids: a column's key, after a minus for descending
	 * @param {{sort: (order: string) => void, pick: (item: Item) => void}} actions
	 */
	constructor(parent, columns, usualOrder, actions) {
		this.columns = columns;
		this.usualOrder = this.order = usualOrder;
		this.actions = actions;
		this.limit = ROWS_AT_A_TIME;
		/** @type {Item[]} */
		this.items = [];
		/** @type {Item | undefined} */
		this.selected = undefined;
		this.headings = columns.map(column => element('th', { className: column.className, title: column.title },
			element('button', { onclick: () => this.sortBy(column) }, column.title)));
		this.body = element('tbody', {});
		this.more = element('button', { className: 'more', onclick: () => this.showMore() });
		navigateRows(this.body);
		parent.append(element('table', {}, element('thead', {}, element('tr', {}, ...this.headings)), this.body),
			this.more);
	}

	/** @param {Column<Item>} column */
	sortBy({ key, className }) {
		const [first, second] = className.includes('number') ? [`-${key}`, key] : [key, `-${key}`];
		const order = this.order === first ? second : first;

		this.actions.sort(order === this.usualOrder ? '' : order);
	}

	/**
	 * @param {Item[]} items
	 * @param {string} order
	 * @param {Item | undefined} selected
	 */
	show(items, order, selected) {
		/** @param {string} wanted */
		const find = wanted => this.columns.findIndex(({ key }) => key === wanted.replace(/^-/, ''));

		this.order = find(order) < 0 ? this.usualOrder : order;

		const index = find(this.order), sign = this.order.startsWith('-') ? -1 : 1;
		const { text, value } = this.columns[index];
		const keyed = items.map(item => ({ item, number: value?.(item) ?? 0, text: value ? '' : text(item) }));

		keyed.sort((a, b) => sign * (a.number - b.number || collator.compare(a.text, b.text)));
		this.items = keyed.map(({ item }) => item);
		this.selected = selected;
		this.headings.forEach((heading, at) => {
			heading.ariaSort = at !== index ? null : sign < 0 ? 'descending' : 'ascending';
		});
		this.fill();
	}

	showMore() {
		const firstNew = this.limit;

		this.limit *= 2;
		this.fill();
		this.body.rows[firstNew].focus();
	}

	fill() {
		const shown = this.items.slice(0, this.limit);
		const stop = shown.find(item => item === this.selected) ?? shown[0];
		const rooms = this.headings.map(heading => Math.floor((heading.clientWidth - CELL_PADDING) / LETTER_WIDTH));

		refill(this.body, shown.map(item => element('tr', {
			tabIndex: item === stop ? 0 : -1,
			ariaCurrent: String(item === this.selected),
			onclick: () => this.actions.pick(item),
		}, ...this.columns.map(({ className, text, share }, at) => {
			if (share)
				return meterCell(text(item), share(item));
			return element('td', { className, title: text(item) },
				className === 'name' ? shorten(text(item), rooms[at]) : text(item));
		}))));
		this.more.hidden = shown.length === this.items.length;
		this.more.textContent = `Show more (${grouped(this.items.length - shown.length)} left)`;
	}
}
