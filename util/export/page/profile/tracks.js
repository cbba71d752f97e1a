// SPDX-License-Identifier: GPL-2.0-or-later
// Sums the timeline into the columns of pixels of those tracks that are in view.

import { STATES } from './times.js';

/**
 * @typedef {object} Track
 * @property {number} id in the timeline, or -1 for all threads together
 * @property {string} name
 * @property {number} tid
 *
 * @typedef {object} TrackColumns
 * @property {Float64Array} activity by column and kind of code, the period that was sampled while running
 * @property {Float64Array} states by column and state, the part of the column's time
 * @property {Uint8Array} markers by column, whether it has any
 */

export const CODE_KINDS = ['program', 'library', 'JIT', 'kernel', 'unknown'];

/**
 * The busiest first, after one for them all.
 * @param {import('./profile.js').Profile} profile
 * @param {import('./times.js').Times} times
 * @param {string} event
 * @returns {Track[]}
 */
export function listTracks({ series, seriesOf, weights, stacks, labels }, { head, spans, markers }, event) {
	const running = new Float64Array(head.tracks.length), isUsed = new Uint8Array(head.tracks.length);

	for (let s = 0; s < seriesOf.length; s++) {
		const own = series[seriesOf[s]], { track } = own.thread;

		if (own.event.name === event) {
			isUsed[track] = 1;
			running[track] += isRunning(labels[stacks.frames[stacks.starts[s] + 1]]) ? weights.periods[s] : 0;
		}
	}
	for (const used of [spans.tracks, markers.tracks])
		used.forEach(id => { isUsed[id] = 1; });

	const tracks = head.tracks.map((track, id) => ({ id, ...track })).filter(({ id }) => isUsed[id])
		.sort((a, b) => running[b.id] - running[a.id] || a.tid - b.tid);
	return tracks.length > 1 ? [{ id: -1, name: 'All threads', tid: -1 }, ...tracks] : tracks;
}

/** @param {import('./profile.js').Label} label the one after a stack's thread */
const isRunning = label => label.kind !== 'state' || label.name === '[running]';

/**
 * By stack, its track times 8 plus its index in CODE_KINDS; or -1 if it is not drawn.
 * @param {import('./selection.js').SampleSelection} selection
 */
export function classifyStacks({ profile: { series, seriesOf, labels }, stacks, choice }) {
	const kinds = labels.map(label => CODE_KINDS.indexOf(label.binary?.kind ?? 'unknown'));
	const classes = new Int32Array(seriesOf.length).fill(-1);

	for (let s = 0; s < seriesOf.length; s++) {
		const { event, thread } = series[seriesOf[s]];

		if (event.name === choice.event && stacks.has(s) && isRunning(labels[stacks.frames[stacks.starts[s] + 1]]))
			classes[s] = thread.track * 8 + kinds[stacks.frames[stacks.selves[s]]];
	}
	return classes;
}

/**
 * Adds an amount for each whole column between two positions, and its part for the others.
 * @param {Float64Array} cells
 * @param {number} stride
 * @param {number} offset
 * @param {number} from
 * @param {number} to
 * @param {number} amount
 */
function spread(cells, stride, offset, from, to, amount) {
	for (let column = Math.max(Math.floor(from), 0); column < Math.min(to, cells.length / stride); column++)
		cells[column * stride + offset] += amount * (Math.min(to, column + 1) - Math.max(from, column));
}

/**
 * @param {import('./times.js').Times} times
 * @param {Int32Array} classes
 * @param {Track[]} tracks
 * @param {import('./times.js').TimeRange} range
 * @param {number} count of columns
 * @param {boolean} isClock whether a period is the time before its sample
 * @returns {TrackColumns[]}
 */
export function sumColumns({ head, samples, spans, markers }, classes, tracks, [from, to], count, isClock) {
	const sums = tracks.map(() => ({
		activity: new Float64Array(count * CODE_KINDS.length),
		states: new Float64Array(count * STATES.length),
		markers: new Uint8Array(count),
	}));
	const byTrack = head.tracks.map(() => /** @type {TrackColumns | undefined} */ (undefined));
	const all = sums[tracks.findIndex(({ id }) => id < 0)], scale = count / (to - from), kinds = CODE_KINDS.length;

	for (const [index, { id }] of tracks.entries())
		if (id >= 0)
			byTrack[id] = sums[index];
	for (let i = 0; i < samples.times.length; i++) {
		const own = classes[samples.stacks[i]], period = samples.periods[i], at = (samples.times[i] - from) * scale;
		// Summed samples fill their step, and that of a clock the time since the last.
		const width = Math.max((head.step || (isClock ? period : 0)) * scale, 1e-6);
		const left = head.step ? at - samples.times[i] % head.step * scale : at - (isClock ? width : 0);
		const sum = own < 0 ? undefined : byTrack[own >> 3];

		if (sum)
			spread(sum.activity, kinds, own & 7, left, left + width, period / width);
		if (all && own >= 0)
			spread(all.activity, kinds, own & 7, left, left + width, period / width);
	}
	for (let i = 0; i < spans.starts.length; i++) {
		const left = (spans.starts[i] - from) * scale, sum = byTrack[spans.tracks[i]];

		if (sum)
			spread(sum.states, STATES.length, spans.states[i], left, left + spans.lengths[i] * scale, 1);
	}
	for (let i = 0; i < markers.times.length; i++)
		for (const sum of [all, byTrack[markers.tracks[i]]])
			if (sum && markers.times[i] >= from && markers.times[i] < to)
				sum.markers[Math.floor((markers.times[i] - from) * scale)] = 1;
	return sums;
}
