// SPDX-License-Identifier: GPL-2.0-or-later
// The samples that the event, thread, time and transforms leave, and what their shares are of.

/**
 * @typedef {[number, number]} Pair a figure for each side
 *
 * @typedef {object} Choice
 * @property {string} event
 * @property {string} thread as threadTest() takes it
 * @property {import('./times.js').TimeRange} [range]
 * @property {boolean} ofAll whether shares are of all samples, whatever is chosen
 */

/**
 * @param {string} text name:NAME, tid:NUMBER, or nothing for all
 * @returns {(thread: {name: string, tid: number}) => boolean}
 */
export const threadTest = text => ({ name, tid }) => !text || text === `name:${name}` || text === `tid:${tid}`;

// Sums by side, and by run for the test of noise.
class Totals {
	/** @param {number[]} runs the side of each */
	constructor(runs) {
		this.runs = runs;
		/** @type {Pair} */
		this.samples = [0, 0];
		/** @type {Pair} */
		this.periods = [0, 0];
		this.byRun = new Float64Array(runs.length);
	}

	/**
	 * @param {import('./profile.js').Series} series
	 * @param {number} samples
	 * @param {number} period
	 */
	add({ side, run }, samples, period) {
		this.samples[side] += samples;
		this.periods[side] += period;
		this.byRun[run] += period;
	}

	/**
	 * It is not known which runs the command's filters took from, so each gets an equal part.
	 * @param {number} side
	 * @param {import('./data.js').SampledEvent} event
	 */
	addHidden(side, { hiddenSamples, hiddenPeriod }) {
		const own = [...this.runs.keys()].filter(run => this.runs[run] === side);

		this.samples[side] += hiddenSamples;
		this.periods[side] += hiddenPeriod;
		for (const run of own)
			this.byRun[run] += hiddenPeriod / own.length;
	}
}

export class SampleSelection {
	/**
	 * @param {import('./profile.js').Profile} profile
	 * @param {import('./transforms.js').ShownStacks} stacks
	 * @param {Choice} choice
	 */
	constructor(profile, stacks, choice) {
		const { series, seriesOf, times } = profile, hasThread = threadTest(choice.thread);
		const isOfEvent = series.map(each => each.event.name === choice.event);
		const isWanted = series.map(each => hasThread(each.thread)), list = new Uint32Array(seriesOf.length);
		let count = 0;

		this.profile = profile;
		this.stacks = stacks;
		this.choice = choice;
		this.events = profile.sides.map(side => side.events.find(each => each.name === choice.event));
		this.weights = choice.range && times ? times.weigh(choice.range, seriesOf.length) : profile.weights;
		this.whole = new Totals(profile.runs);
		this.shown = new Totals(profile.runs);
		for (let s = 0; s < seriesOf.length; s++) {
			if (!isOfEvent[seriesOf[s]])
				continue;
			this.whole.add(series[seriesOf[s]], profile.weights.samples[s], profile.weights.periods[s]);
			if (isWanted[seriesOf[s]] && this.weights.samples[s] && stacks.has(s)) {
				this.shown.add(series[seriesOf[s]], this.weights.samples[s], this.weights.periods[s]);
				list[count++] = s;
			}
		}
		this.events.forEach((each, side) => each && this.whole.addHidden(side, each));
		/** The stacks that are left. */
		this.list = list.subarray(0, count);
		this.isFiltered = Boolean(choice.thread || choice.range) ||
			stacks.transforms.some(({ verb }) => verb === 'focus' || verb === 'ignore');
		/** What shares are of. */
		this.base = this.isFiltered && !choice.ofAll ? this.shown : this.whole;
	}

	/**
	 * In percent.
	 * @param {Pair} periods
	 * @param {number} side
	 */
	share(periods, side) {
		return 100 * periods[side] / (this.base.periods[side] || 1);
	}

	/** @param {Pair} periods */
	change(periods) {
		return this.share(periods, 1) - this.share(periods, 0);
	}

	/**
	 * With two sides, a frame is as wide as both its shares, so that one which vanished is still seen.
	 * @param {Pair} periods
	 */
	size(periods) {
		return this.share(periods, 0) + this.share(periods, 1);
	}
}
