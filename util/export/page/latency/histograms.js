// SPDX-License-Identifier: GPL-2.0-or-later
// A histogram for each row, by powers of two. A bucket that has slow calls selects them.

import { byId, element, navigateRows } from '../common/dom.js';
import { counted, duration, grouped } from '../common/format.js';
import { shorten } from '../common/names.js';
import { PERCENTILES, isInBucket, labelOf } from './model.js';

const HISTOGRAMS_AT_A_TIME = 6;
const HEADING_ROOM = 64;

/**
 * The names of the percentiles that lie in a bucket.
 * @param {import('./model.js').Row} row
 * @param {import('./model.js').Bucket} bucket
 */
const marksOf = (row, bucket) =>
	PERCENTILES.map(([key]) => key).filter(key => isInBucket(bucket, row[`${key}_ns`])).join(' ');

export class Histograms {
	/**
	 * @param {import('./model.js').Run} run
	 * @param {import('../common/url-state.js').UrlState} state
	 */
	constructor(run, state) {
		this.run = run;
		this.state = state;
		this.limit = HISTOGRAMS_AT_A_TIME;
		/** @type {import('./model.js').Row[]} */
		this.rows = [];
		/** @type {import('./model.js').Bucket | undefined} */
		this.selected = undefined;
		byId('more-histograms').onclick = () => {
			this.limit *= 4;
			this.fill();
		};
	}

	/**
	 * @param {import('./model.js').View} view
	 * @param {import('./model.js').Row[]} rows
	 */
	show(view, rows) {
		this.rows = (view.row ? [view.row] : rows).filter(row => row.histogram?.length);
		this.selected = view.bucket;
		this.fill();
	}

	fill() {
		const focused = document.activeElement?.closest('.histogram tr')?.id;
		const left = this.rows.length - this.limit;

		byId('histograms').replaceChildren(...this.rows.slice(0, this.limit).map(row => this.card(row)));
		byId('histogram-section').hidden = !this.rows.length;
		byId('more-histograms').hidden = left <= 0;
		byId('more-histograms').textContent = `Show more histograms (${grouped(left)} left)`;
		if (focused)
			document.getElementById(focused)?.focus();
	}

	/** @param {import('./model.js').Row} row */
	card(row) {
		const buckets = row.histogram ?? [], most = Math.max(...buckets.map(bucket => bucket.calls));
		const slow = this.run.calls.filter(call => call.row === row);
		const body = element('tbody', {}, ...buckets.map(bucket => {
			const line = this.line(row, bucket, most);

			if (slow.some(call => isInBucket(bucket, call.duration_ns)))
				this.makeSelectable(line, row, bucket);
			return line;
		}));
		const figures = PERCENTILES.map(([key]) => `${key} ${duration(row[`${key}_ns`])}`.replaceAll(' ', '\xa0'));
		// The longest bar is as long as leaves room for the marks after each.
		const limits = buckets.filter(bucket => bucket.calls)
			.map(bucket => `(100% - ${marksOf(row, bucket).length + 2}ch) * ${most / bucket.calls}`);
		const name = this.rows.length > 1 ? shorten(row.name, HEADING_ROOM) : row.name;

		body.style.setProperty('--longest', `min(${limits.join(', ')})`);
		body.style.setProperty('--digits', `${grouped(most).length + 0.2}ch`);
		body.querySelector('[tabindex]')?.setAttribute('tabindex', '0');
		navigateRows(body);
		return element('div', { className: 'histogram panel' },
			element('h2', { title: row.name }, labelOf({ name, by: row.by })),
			element('p', { className: 'faint' }, [counted(row.calls, 'call'), ...figures].join(' · ')),
			element('table', {}, body));
	}

	/**
	 * @param {import('./model.js').Row} row
	 * @param {import('./model.js').Bucket} bucket
	 * @param {number} most the calls in the fullest bucket
	 */
	line(row, bucket, most) {
		const bounds = [bucket.from_ns, bucket.to_ns].map(bound => duration(bound).padStart(7)).join(' – ');
		const bar = element('i', { hidden: !bucket.calls });

		bar.style.width = `max(2px, var(--longest) * ${bucket.calls / most})`;
		return element('tr', { className: bucket.calls ? '' : 'faint' },
			element('td', { className: 'bounds' }, bounds),
			element('td', { className: 'number' }, grouped(bucket.calls)),
			element('td', { className: 'column' }, bar, element('b', {}, marksOf(row, bucket))));
	}

	/**
	 * @param {HTMLElement} line
	 * @param {import('./model.js').Row} row
	 * @param {import('./model.js').Bucket} bucket
	 */
	makeSelectable(line, row, bucket) {
		const isSelected = bucket === this.selected;

		line.id = `bucket-${row.id}-${bucket.from_ns}`;
		line.tabIndex = -1;
		line.title = 'Show only the slow calls that took this long';
		line.ariaCurrent = String(isSelected);
		line.onclick = () =>
			this.state.set({ row: `${row.id}`, bucket: isSelected ? '' : `${bucket.from_ns}`, call: '' });
	}
}
