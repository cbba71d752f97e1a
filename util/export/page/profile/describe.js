// SPDX-License-Identifier: GPL-2.0-or-later
// Figures as text, with one for each side.

import { element } from '../common/dom.js';
import { counted, duration, grouped, percent, signedPercent } from '../common/format.js';
import { areStacksNoise } from './noise.js';

/**
 * @typedef {import('./selection.js').Pair} Pair
 * @typedef {import('./selection.js').SampleSelection} SampleSelection
 */

/**
 * @param {SampleSelection} selection
 * @param {(side: number) => string} describe
 */
export const eachSide = ({ profile }, describe) => profile.sides.map((_, side) => describe(side)).join(' → ');

/**
 * @param {SampleSelection} selection
 * @param {Pair} periods
 */
export const sharesText = (selection, periods) => eachSide(selection, side => percent(selection.share(periods, side)));

/**
 * @param {SampleSelection} selection
 * @param {Pair} samples
 */
export const samplesText = ({ profile }, [first, second]) =>
	profile.compares ? `${grouped(first)} → ${counted(second, 'sample')}` : counted(first, 'sample');

/**
 * @param {SampleSelection} selection
 * @param {Pair} periods
 */
export const amountText = (selection, periods) =>
	eachSide(selection, side => selection.events[0]?.clock ? duration(periods[side]) : counted(periods[side], 'event'));

/**
 * Shares are by period, so that comes first.
 * @param {SampleSelection} selection
 * @param {{periods: Pair, samples: Pair}} sums
 */
export const weightText = (selection, { periods, samples }) =>
	`${amountText(selection, periods)} in ${samplesText(selection, samples)}`;

/** @param {SampleSelection} selection */
export const baseText = ({ base, whole }) => base === whole ? 'of all' : 'of what is filtered';

/**
 * A change of share. ~ marks noise, as in the text.
 * @param {number} change
 * @param {boolean} isByChance
 */
export function changeMark(change, isByChance) {
	return {
		className: isByChance ? 'faint' : change > 0 ? 'grew' : 'shrank',
		textContent: signedPercent(change) + (isByChance ? ' ~' : ''),
	};
}

/**
 * @param {import('./tree.js').Tree} tree
 * @param {import('./tree.js').CallNode} node
 */
function describeSelf(tree, node) {
	const { profile, selection } = tree;
	let holder = node;

	while (profile.isInlined[holder.label] && holder.parent)
		holder = holder.parent;
	if (holder === node || profile.compares)
		return `${sharesText(selection, tree.selfOf(node))} self`;
	return `Its own time is Self of ${holder.parent ? profile.title(holder.label) : 'the function around it'}`;
}

/**
 * The lines of a tooltip.
 * @param {import('./tree.js').Tree} tree
 * @param {import('./tree.js').CallNode} node
 */
export function describeNode(tree, node) {
	const { profile, selection } = tree, { name, binary, kind } = profile.label(node.label);
	const remark = kind === 'unnamed' ? 'no symbol' : kind === 'function' || !node.parent ? '' : kind;
	const lines = [
		element('b', {}, name),
		element('small', {}, [binary?.name, binary?.kind, remark].filter(Boolean).join(' · ')),
		element('span', {},
			`${sharesText(selection, node.periods)} ${baseText(selection)} · ${weightText(selection, node)}`),
	];

	if (binary && !tree.inverted)
		lines.push(element('span', {}, describeSelf(tree, node)));
	if (profile.compares) {
		const isByChance = areStacksNoise(selection, tree.stacksOf(node));

		lines.push(element('span', changeMark(selection.change(node.periods), isByChance),
			isByChance ? ' may be noise' : ''));
	}
	return lines;
}

/**
 * @param {import('./tree.js').Tree} tree
 * @param {import('./tree.js').CallNode[]} chain
 */
export function describeChain({ profile, selection }, chain) {
	return [
		element('b', {}, `${chain.length} start-up frames`),
		element('small', {}, chain.map(node => profile.title(node.label)).join(' › ')),
		element('span', {}, `${sharesText(selection, chain[0].periods)} ${baseText(selection)} · Click to unfold`),
	];
}
