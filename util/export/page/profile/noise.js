// SPDX-License-Identifier: GPL-2.0-or-later
// Whether chance explains a change of share, at 99% confidence. It is noise__test_share() of diff/noise.c.

/** @typedef {import('./selection.js').SampleSelection} SampleSelection */

const Z = 2.576, ASSUMED_RUNS = 3;

/** @param {number} freedom */
const tQuantile = freedom => Z * (1 + (Z ** 2 + 1) / (4 * freedom) +
	((5 * Z ** 2 + 16) * Z ** 2 + 3) / (96 * freedom ** 2) +
	(((3 * Z ** 2 + 19) * Z ** 2 + 17) * Z ** 2 - 15) / (384 * freedom ** 3));

/**
 * @param {SampleSelection} selection
 * @param {Float64Array} byRun periods
 * @param {number} side
 */
function sharesOfRuns({ base, profile, events }, byRun, side) {
	const runs = [...profile.runs.keys()].filter(run => profile.runs[run] === side && base.byRun[run]);
	const shares = runs.map(run => byRun[run] / base.byRun[run]), resolution = events[0]?.resolution;
	// A side has no runs if the command's filters left nothing of it.
	const count = shares.length || Number(base.periods[side] > 0);
	const mean = shares.reduce((sum, share) => sum + share, 0) / count;

	return {
		count,
		mean,
		squares: shares.reduce((sum, share) => sum + (share - mean) ** 2, 0),
		samples: Math.max(base.samples[side], resolution ? Math.floor(base.periods[side] / resolution) : 0),
	};
}

/**
 * @param {SampleSelection} selection
 * @param {Float64Array} byRun periods
 */
export function isNoise(selection, byRun) {
	const [old, now] = [0, 1].map(side => sharesOfRuns(selection, byRun, side));

	if (!old.count || !now.count)
		return true;

	const pooled = (old.mean * old.samples + now.mean * now.samples) / (old.samples + now.samples);
	const perRun = 1 / old.count + 1 / now.count, freedom = old.count + now.count - 2;
	const sampling = Math.max(pooled * (1 - pooled), 0) * (1 / old.samples + 1 / now.samples) / perRun;
	const variance = (ASSUMED_RUNS * sampling + old.squares + now.squares) / (ASSUMED_RUNS + freedom);
	const bound = freedom ? tQuantile(ASSUMED_RUNS + freedom) * Math.sqrt(variance) : 0;

	return Math.abs(now.mean - old.mean) <= Math.max(bound, Z * Math.sqrt(sampling)) * Math.sqrt(perRun);
}

/**
 * @param {SampleSelection} selection
 * @param {Uint32Array} list some of its stacks
 */
export function areStacksNoise(selection, list) {
	const { profile: { runs, series, seriesOf }, weights } = selection, byRun = new Float64Array(runs.length);

	for (let i = 0; i < list.length; i++)
		byRun[series[seriesOf[list[i]]].run] += weights.periods[list[i]];
	return isNoise(selection, byRun);
}

/**
 * @param {SampleSelection} selection
 * @param {Uint32Array} list some of its stacks
 * @param {number[]} wanted labels
 * @returns {{self: boolean, total: boolean}[]} for each of them
 */
export function areFunctionsNoise(selection, list, wanted) {
	const { profile: { runs, series, seriesOf, labels }, stacks: { frames, starts, selves }, weights } = selection;
	const sums = wanted.map(() =>
		({ self: new Float64Array(runs.length), total: new Float64Array(runs.length), last: -1 }));
	const indexes = new Int32Array(labels.length).fill(-1);

	wanted.forEach((label, index) => { indexes[label] = index; });
	for (const s of list) {
		const { run } = series[seriesOf[s]];

		for (let at = starts[s]; at < starts[s + 1]; at++) {
			if (indexes[frames[at]] < 0)
				continue;

			const sum = sums[indexes[frames[at]]];
			sum.self[run] += at === selves[s] ? weights.periods[s] : 0;
			sum.total[run] += sum.last === s ? 0 : weights.periods[s];
			sum.last = s;
		}
	}
	return sums.map(sum => ({ self: isNoise(selection, sum.self), total: isNoise(selection, sum.total) }));
}
