// SPDX-License-Identifier: GPL-2.0-or-later
// Focus, ignore, hide and merge: rewrites the stacks for a function or a whole binary.

/**
 * @typedef {import('./profile.js').Profile} Profile
 * @typedef {'focus' | 'ignore' | 'hide' | 'merge'} Verb
 *
 * @typedef {object} Rewrite
 * @property {Verb} verb
 * @property {Uint8Array} isTarget by label
 * @property {number} merged the label of the binary, or -1 for a function
 *
 * @typedef {Rewrite & {text: string, name: string}} Transform with its text in the URL, and the name of its target
 */

/**
 * @param {Profile} profile
 * @param {Verb} verb
 * @param {number} label
 * @param {boolean} isOfBinary
 */
export function transformText(profile, verb, label, isOfBinary) {
	const target = isOfBinary ? profile.mergedLabels.get(profile.label(label).binary?.name ?? '') : label;

	return `${verb}:${profile.label(target ?? label).key}`;
}

/**
 * Leaves out what names nothing in this profile.
 * @param {Profile} profile
 * @param {string} list
 * @returns {Transform[]}
 */
export function parseTransforms(profile, list) {
	return list.split(',').flatMap(text => {
		const [, verb, key] = text.match(/^(focus|ignore|hide|merge):(.*)/) ?? [];
		const id = profile.byKey.get(key) ?? -1, { kind, binary } = profile.label(id);
		const isOfBinary = kind === 'merged';

		if (!binary)
			return [];
		return {
			verb: /** @type {Verb} */ (verb),
			text,
			name: isOfBinary ? binary.name : profile.title(id),
			isTarget: Uint8Array.from(profile.labels, (label, other) =>
				Number(isOfBinary ? label.binary?.name === binary.name : profile.shownAs[other] === id)),
			merged: isOfBinary ? id : -1,
		};
	});
}

/**
 * Changes frames[first] to frames[end - 1] in place.
 * @param {Rewrite} rewrite
 * @param {Uint32Array} frames
 * @param {number} first
 * @param {number} end
 * @returns {number} the new end, which is the first if the stack is dropped
 */
function applyRewrite({ verb, isTarget, merged }, frames, first, end) {
	let found = first;

	while (found < end && !isTarget[frames[found]])
		found++;
	if (verb === 'focus' || verb === 'ignore')
		return found < end === (verb === 'focus') ? end : first;
	if (verb === 'merge' && merged < 0)
		return Math.min(found + 1, end);

	let kept = found;
	for (let at = found; at < end; at++) {
		if (!isTarget[frames[at]])
			frames[kept++] = frames[at];
		else if (verb === 'merge' && frames[kept - 1] !== merged)
			frames[kept++] = merged;
	}
	return kept;
}

/**
 * Gives frames the labels that they are shown as. A part such as f.cold or f.part.0 joins the f that called it.
 * @param {Profile} profile
 * @param {Uint32Array} frames
 * @param {number} first
 * @param {number} end
 * @param {number} self the index of a frame
 * @returns {[number, number]} the new end, and that frame's new index
 */
function joinCopies({ shownAs, labels }, frames, first, end, self) {
	let kept = first, newSelf = first;

	for (let at = first, caller = -1; at < end; at++) {
		const id = frames[at], isPart = at > first && id !== caller && shownAs[id] === frames[kept - 1];

		if (!isPart || !labels[id].copy)
			frames[kept++] = shownAs[id];
		newSelf = at === self ? kept - 1 : newSelf;
		caller = id;
	}
	return [kept, newSelf];
}

// The stacks as they are shown. One that is dropped is empty.
export class ShownStacks {
	/**
	 * @param {Profile} profile
	 * @param {Transform[]} transforms
	 * @param {boolean} showsInlines
	 */
	constructor(profile, transforms, showsInlines) {
		const { stacks, isCode, isInlined, compares, shownAs } = profile, count = stacks.starts.length - 1;
		/** @type {Rewrite[]} */
		const rewrites = showsInlines ? transforms : [...transforms, { verb: 'hide', isTarget: isInlined, merged: -1 }];
		const copies = compares || rewrites.length > 0;
		const frames = this.frames = copies ? new Uint32Array(stacks.frames.length) : stacks.frames;
		const starts = this.starts = copies ? new Uint32Array(count + 1) : stacks.starts;

		this.transforms = transforms;
		/** By stack, the index of the frame that gets its Self: the innermost that is not inlined. */
		this.selves = new Uint32Array(count);
		for (let s = 0; s < count; s++) {
			const from = stacks.starts[s], start = starts[s];
			let end = start + stacks.starts[s + 1] - from;

			for (let at = start; copies && at < end; at++)
				frames[at] = stacks.frames[from + at - start];

			const first = start + (isCode[frames[start + 1]] ? 1 : 2);
			for (const rewrite of rewrites)
				end = applyRewrite(rewrite, frames, first, end);

			let self = end - 1;
			while (self >= first && isInlined[frames[self]])
				self--;
			if (self < first) {
				end = start;
			} else if (compares) {
				frames[start] = shownAs[frames[start]];
				[end, self] = joinCopies(profile, frames, first, end, self);
			}
			this.selves[s] = self;
			starts[s + 1] = copies ? end : starts[s + 1];
		}
	}

	/** @param {number} s */
	has(s) {
		return this.starts[s + 1] > this.starts[s];
	}
}
