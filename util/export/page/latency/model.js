// SPDX-License-Identifier: GPL-2.0-or-later
// The data that analysis/latency/page.c wrote, and the part of it that the URL selects.

import { matcher } from '../common/names.js';

/**
 * @typedef {import('../common/url-state.js').UrlState} UrlState
 * @typedef {Record<string, string>} Values
 * @typedef {{from_ns: number, to_ns: number, calls: number}} Bucket
 *
 * @typedef {object} Row as in kperf latency --format json, and its index
 * @property {number} id
 * @property {string} name
 * @property {Values} [by]
 * @property {number} calls
 * @property {number} total_ns
 * @property {number} p50_ns
 * @property {number} p90_ns
 * @property {number} p99_ns
 * @property {number} max_ns
 * @property {number} unfinished
 * @property {number} untimed
 * @property {Bucket[]} [histogram]
 *
 * @typedef {object} PrintedCall as in the JSON too
 * @property {string} comm
 * @property {number} pid
 * @property {number} tid
 * @property {number} time of its end
 * @property {number} duration_ns
 * @property {string} name
 * @property {Values} [by]
 * @property {Values} arguments
 * @property {Values} results
 * @property {string[]} [stack]
 *
 * @typedef {object} CallPlace
 * @property {number} id its rank by duration
 * @property {string} seconds its time as the text has it
 * @property {number} offset its time, in seconds after the run's origin
 * @property {Row | undefined} row
 * @typedef {PrintedCall & CallPlace} Call
 *
 * @typedef {object} Head
 * @property {string[]} command
 * @property {string} host
 * @property {string} kernel
 * @property {number} started
 * @property {boolean} is_span
 * @property {number} [threshold_ns]
 * @property {string[]} notes
 * @property {number} [status]
 * @property {number} slow_count
 * @property {{seconds: string, call: PrintedCall}[]} slowest
 * @property {{method: string, end_ns: number, rows: Omit<Row, 'id'>[]}} results
 */

/** @type {['p50' | 'p90' | 'p99' | 'max', string][]} */
export const PERCENTILES = [['p50', 'p50'], ['p90', 'p90'], ['p99', 'p99'], ['max', 'Max']];

/** @param {Values} [values] */
export const pairsOf = values => Object.entries(values ?? {}).map(([name, value]) => `${name}=${value}`);

/** @param {{name: string, by?: Values}} row */
export const labelOf = row => [row.name, ...pairsOf(row.by)].join(' ');

/** @param {Call} call */
export const threadOf = call => `${call.comm} ${call.tid}`;

/**
 * @param {Bucket} bucket
 * @param {number} nanoseconds
 */
export const isInBucket = (bucket, nanoseconds) => bucket.from_ns <= nanoseconds && nanoseconds < bucket.to_ns;

/**
 * @param {string} text
 * @returns {((text: string) => boolean) | undefined} nothing for a malformed regular expression
 */
function parseSearch(text) {
	try {
		return matcher(text);
	} catch {
		return undefined;
	}
}

export class Run {
	/** @param {Head} head */
	constructor(head) {
		/** @param {{name: string, by?: Values}} row */
		const keyOf = row => JSON.stringify([row.name, row.by]);

		this.head = head;
		/** @type {Row[]} */
		this.rows = head.results.rows.map((row, id) => ({ ...row, id }));

		const rowsByKey = new Map(this.rows.map(row => [keyOf(row), row]));
		const firstStart = Math.min(...head.slowest.map(({ call }) => call.time - call.duration_ns / 1e9));

		/** Where the time axis starts: the last whole millisecond before any slow call began. */
		this.origin = Math.floor(firstStart * 1000) / 1000;
		/** @type {Call[]} */
		this.calls = head.slowest.map(({ seconds, call }, id) =>
			({ ...call, id, seconds, offset: call.time - this.origin, row: rowsByKey.get(keyOf(call)) }));
		this.searchTexts = this.calls.map(call => [
			threadOf(call), call.name, ...[call.by, call.arguments, call.results].flatMap(pairsOf), ...call.stack ?? [],
		]);
	}
}

export class View {
	/**
	 * @param {Run} run
	 * @param {UrlState} state
	 */
	constructor(run, state) {
		/** @param {string} key */
		const number = key => parseFloat(state.get(key));
		const filter = parseSearch(state.get('filter')), search = parseSearch(state.get('search'));

		this.isFilterValid = !!filter;
		this.isSearchValid = !!search;
		this.rows = run.rows.filter(row => filter?.(labelOf(row)));
		/** @type {Row | undefined} */
		this.row = run.rows[number('row')];
		this.bucket = this.row?.histogram?.find(bucket => bucket.from_ns === number('bucket'));
		/** @type {Call | undefined} */
		this.call = run.calls[number('call')];
		this.from = number('from') || 0;
		this.to = Number.isNaN(number('to')) ? Infinity : number('to');
		/** What all but the range of time leaves. */
		this.callsAtAnyTime = run.calls.filter(call => (!this.row || call.row === this.row) &&
			(!this.bucket || isInBucket(this.bucket, call.duration_ns)) &&
			search && run.searchTexts[call.id].some(search));
		this.calls = this.callsAtAnyTime.filter(call => this.from <= call.offset && call.offset <= this.to);
	}
}
