// SPDX-License-Identifier: GPL-2.0-or-later
// When the samples were taken, when the threads ran, and the markers. html/page-timeline.c has the columns.

/** @typedef {[number, number]} TimeRange nanoseconds from the origin; the second is past its end */

// enum thread_state.
export const STATES = ['waiting', 'running', 'runnable', 'sleeping', 'io'];

export class Times {
	/**
	 * @param {import('./data.js').TimelineHead} head
	 * @param {import('../common/unpack.js').Varints} varints
	 */
	constructor(head, varints) {
		this.head = head;
		this.samples = {
			times: varints.fill(new Float64Array(head.samples)),
			stacks: varints.fill(new Uint32Array(head.samples)),
			periods: varints.fill(new Float64Array(head.samples)),
			/** 0 for one that stands for the period that ends at its time. */
			counts: varints.fill(new Uint32Array(head.samples)),
		};
		for (let { times } = this.samples, i = 1; i < times.length; i++)
			times[i] += times[i - 1];
		this.spans = {
			starts: varints.fill(new Float64Array(head.spans)),
			lengths: varints.fill(new Float64Array(head.spans)),
			tracks: varints.fill(new Uint32Array(head.spans)),
			states: varints.fill(new Uint8Array(head.spans)),
		};
		this.markers = {
			times: varints.fill(new Float64Array(head.markers)),
			tracks: varints.fill(new Uint32Array(head.markers)),
			events: varints.fill(new Uint32Array(head.markers)),
			fields: varints.fill(new Uint32Array(head.markers)),
		};
	}

	/**
	 * As report's --time has it, a span counts for its part within the range.
	 * @param {TimeRange} range
	 * @param {number} stackCount
	 * @returns {import('./data.js').Weights}
	 */
	weigh([from, to], stackCount) {
		const { times, stacks, periods, counts } = this.samples;
		const weights = { samples: new Float64Array(stackCount), periods: new Float64Array(stackCount) };

		for (let i = 0; i < times.length; i++) {
			const past = times[i] + 1, isWithin = past > from && past <= to;
			const part = counts[i] ? 0 : Math.min(past, to) - Math.max(past - periods[i], from);

			if (isWithin || part > 0) {
				weights.samples[stacks[i]] += counts[i] || 1;
				weights.periods[stacks[i]] += counts[i] ? periods[i] : part;
			}
		}
		return weights;
	}

	/**
	 * Summed samples cannot be cut, so a range is widened to whole steps.
	 * @param {string} text two times in seconds
	 * @returns {TimeRange | undefined}
	 */
	parseRange(text) {
		const [from, to] = text.split(',').map(seconds => Math.round(Number(seconds) * 1e9))
			.map(time => Math.max(0, Math.min(time, this.head.length)));
		const step = this.head.step || 1;

		return from < to ? [Math.floor(from / step) * step, Math.ceil(to / step) * step] : undefined;
	}

	/**
	 * The option that gives a text report the same samples. It takes the recording's own clock, and both ends.
	 * @param {TimeRange} range
	 */
	timeOption([from, to]) {
		const { originSeconds, originNanoseconds } = this.head;
		const ends = [from, to - 1].map(time => originNanoseconds + Math.max(time, 0))
			.map(sum => `${originSeconds + Math.floor(sum / 1e9)}.${String(sum % 1e9).padStart(9, '0')}`);

		return `--time ${ends}`;
	}
}

/** @param {number} time */
export const secondsText = time => (time / 1e9).toFixed(9).replace(/\.?0+$/, '');

/** @param {TimeRange} range */
export const rangeText = range => range.map(secondsText).join(',');
