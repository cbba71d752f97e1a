// SPDX-License-Identifier: GPL-2.0-or-later
// Sums by function: Self and Total, and the callers and callees of one. A stack counts once for each.

/**
 * @typedef {import('./selection.js').Pair} Pair
 * @typedef {import('./selection.js').SampleSelection} SampleSelection
 * @typedef {{label: number, self: Pair, total: Pair, samples: Pair}} FunctionRow its samples are those of Self
 * @typedef {{label: number, periods: Pair}} Neighbour
 */

/**
 * @param {Float64Array} sums two for each label
 * @param {number} label
 * @returns {Pair}
 */
const pairAt = (sums, label) => [sums[2 * label], sums[2 * label + 1]];

/**
 * @param {SampleSelection} selection
 * @param {Uint32Array} list some of its stacks
 * @returns {FunctionRow[]}
 */
export function sumFunctions({ profile, stacks, weights }, list) {
	const { frames, starts, selves } = stacks, { labels, sideOf, isCode } = profile;
	const [own, total, samples] = [0, 1, 2].map(() => new Float64Array(2 * labels.length));
	const lastStack = new Int32Array(labels.length).fill(-1), rows = [];

	for (let i = 0; i < list.length; i++) {
		const s = list[i], side = sideOf[s], period = weights.periods[s];

		own[2 * frames[selves[s]] + side] += period;
		samples[2 * frames[selves[s]] + side] += weights.samples[s];
		for (let at = starts[s], end = starts[s + 1]; at < end; at++) {
			if (lastStack[frames[at]] !== s)
				total[2 * frames[at] + side] += period;
			lastStack[frames[at]] = s;
		}
	}
	for (let id = 0; id < labels.length; id++)
		if (lastStack[id] >= 0 && isCode[id])
			rows.push({ label: id, self: pairAt(own, id), total: pairAt(total, id), samples: pairAt(samples, id) });
	return rows;
}

/**
 * @param {SampleSelection} selection
 * @param {number} label
 * @param {1 | -1} direction 1 for callees, -1 for callers
 * @returns {Neighbour[]} the heaviest first
 */
export function sumNeighbours(selection, label, direction) {
	const { profile: { labels, sideOf, isCode }, stacks: { frames, starts }, weights, list } = selection;
	const sums = new Float64Array(2 * labels.length), lastStack = new Int32Array(labels.length).fill(-1);

	for (let i = 0; i < list.length; i++) {
		const s = list[i];

		for (let at = starts[s], end = starts[s + 1] - Math.max(direction, 0); at < end; at++) {
			const other = frames[at + direction];

			if (frames[at] === label && isCode[other] && lastStack[other] !== s) {
				sums[2 * other + sideOf[s]] += weights.periods[s];
				lastStack[other] = s;
			}
		}
	}
	return [...labels.keys()].filter(other => lastStack[other] >= 0)
		.map(other => ({ label: other, periods: pairAt(sums, other) }))
		.sort((a, b) => selection.size(b.periods) - selection.size(a.periods));
}
