// SPDX-License-Identifier: GPL-2.0-or-later
// What the URL chooses, worked out only as far as it has changed. Each part of the page draws a View.

import { matcher } from '../common/names.js';
import { sumFunctions } from './functions.js';
import { SampleSelection } from './selection.js';
import { ShownStacks, parseTransforms } from './transforms.js';
import { Tree } from './tree.js';

/**
 * @typedef {object} View
 * @property {import('./profile.js').Profile} profile
 * @property {SampleSelection} selection
 * @property {Tree} tree
 * @property {import('./tree.js').CallNode} zoomed
 * @property {string} panel 'graph', 'callers' or 'source'
 * @property {import('./tree.js').Matches | null} matches of the search
 * @property {import('./functions.js').FunctionRow[]} functions of the whole selection
 * @property {number} picked the label of the function that the user picked, or -1
 * @property {number} current that, or else the hottest that matches; -1 if there is none
 */

export const PANELS = ['graph', 'callers', 'source'];

/** Returns a function that keeps its last result for as long as it is given the same inputs. */
export function memo() {
	/** @type {unknown[] | undefined} */
	let last;
	/** @type {any} */
	let result;

	/**
	 * @template Result
	 * @param {unknown[]} inputs
	 * @param {() => Result} make
	 * @returns {Result}
	 */
	return (inputs, make) => {
		if (!last || inputs.some((input, i) => input !== last?.[i]))
			[result, last] = [make(), inputs];
		return result;
	};
}

/**
 * A thread's name or state is never a match. Returns null for a malformed expression.
 * @param {import('./profile.js').Profile} profile
 * @param {string} text
 */
function matchingLabels({ labels }, text) {
	try {
		const test = matcher(text);

		return Uint8Array.from(labels, ({ name, binary }) => Number(binary !== undefined && test(name)));
	} catch {
		return null;
	}
}

/**
 * @param {import('./profile.js').Profile} profile
 * @param {import('../common/url-state.js').UrlState} url
 * @returns {() => View}
 */
export function viewMaker(profile, url) {
	const kept = { stacks: memo(), selection: memo(), tree: memo(), matches: memo(), functions: memo() };

	return () => {
		const event = profile.events.includes(url.get('event')) ? url.get('event') : profile.events[0] ?? '';
		const [thread, time, shares, steps, text] = ['thread', 'time', 'shares', 'do', 'q'].map(key => url.get(key));
		const stacks = kept.stacks([steps, url.get('inline')], () =>
			new ShownStacks(profile, parseTransforms(profile, steps), url.get('inline') !== 'off'));
		const selection = kept.selection([stacks, event, thread, time, shares], () => new SampleSelection(
			profile, stacks, { event, thread, range: profile.times?.parseRange(time), ofAll: shares === 'all' }));
		const inverted = url.get('invert') === 'on';
		// Threads of two runs may be named otherwise, and would split the same code.
		const byThread = (url.get('threads') || (profile.compares ? 'off' : 'on')) === 'on';
		const tree = kept.tree([selection, inverted, byThread], () => new Tree(selection, { inverted, byThread }));
		const matches = kept.matches([tree, text], () => {
			const has = text && matchingLabels(profile, text);

			return has ? tree.search(has) : null;
		});
		const functions = kept.functions([selection], () => sumFunctions(selection, selection.list)
			.sort((a, b) => selection.size(b.self) - selection.size(a.self)));
		const named = profile.byKey.get(url.get('fn')) ?? -1, picked = profile.isCode[named] ? named : -1;
		const hottest = functions.find(({ label }) => matches?.has[label]) ?? functions[0];

		return {
			profile, selection, tree, matches, functions, picked,
			zoomed: tree.nodeAt(url.get('zoom')),
			panel: PANELS.includes(url.get('view')) ? url.get('view') : 'graph',
			current: picked >= 0 ? picked : hottest?.label ?? -1,
		};
	};
}
