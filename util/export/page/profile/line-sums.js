// SPDX-License-Identifier: GPL-2.0-or-later
// One function's samples by line and by instruction.

/**
 * @typedef {import('./data.js').Source} Source
 * @typedef {import('./data.js').Annotated} Annotated
 *
 * @typedef {object} LineSums periods
 * @property {Map<string, number>} self by the line that ran, which may be inlined
 * @property {Map<string, number>} total by the function's own line, with all that is inlined or called there
 * @property {Map<number, number>} byInstruction
 */

/**
 * All code without a line has the key ''.
 * @param {number} file
 * @param {number} line
 */
export const lineKey = (file, line) => file < 0 ? '' : `${file}:${line}`;

/**
 * @template Key
 * @param {Map<Key, number>} sums
 * @param {Key} key
 * @param {number} period
 */
const addTo = (sums, key, period) => sums.set(key, (sums.get(key) ?? 0) + period);

/**
 * It is of the stacks as they were recorded, since Hide and Merge move no sample to another line.
 * @param {import('./selection.js').SampleSelection} selection
 * @param {Source} source
 * @param {Annotated} annotated
 */
export function sumLines({ profile, list, weights }, { functions, lines }, annotated) {
	const { stacks: { frames, starts }, lineOf } = profile, { label, sites } = annotated;
	const firstSite = functions.slice(0, functions.indexOf(annotated))
		.reduce((sum, each) => sum + each.sites.length, 1);
	const totals = new Float64Array(lines.length), lastStack = new Int32Array(lines.length).fill(-1);
	/** @type {LineSums} */
	const sums = { self: new Map(), total: new Map(), byInstruction: new Map() };

	for (const s of list) {
		const index = profile.series[profile.seriesOf[s]].site - firstSite, period = weights.periods[s];

		if (index >= 0 && index < sites.length) {
			addTo(sums.self, lineKey(sites[index][0], sites[index][1]), period);
			addTo(sums.byInstruction, sites[index][2], period);
		}
		for (let at = starts[s]; at < starts[s + 1]; at++) {
			if (frames[at] === label && lastStack[lineOf[at]] !== s) {
				totals[lineOf[at]] += period;
				lastStack[lineOf[at]] = s;
			}
		}
	}
	lines.forEach(([, file, line], index) => totals[index] && addTo(sums.total, lineKey(file, line), totals[index]));
	return sums;
}
