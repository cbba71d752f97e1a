// SPDX-License-Identifier: GPL-2.0-or-later
// A selection's stacks as a tree, which is built only as far as it is looked at.

/**
 * @typedef {import('./selection.js').Pair} Pair
 *
 * @typedef {object} CallNode
 * @property {CallNode | null} parent
 * @property {number} label -1 for the root
 * @property {number} level
 * @property {number} from its stacks are order[from] to order[to - 1]
 * @property {number} to
 * @property {Pair} periods
 * @property {Pair} samples
 * @property {CallNode[]} [children]
 *
 * @typedef {object} Matches
 * @property {Uint8Array} has by label
 * @property {Uint32Array} deepest by stack, the last level that has a match, or 0
 * @property {Pair} periods of the stacks that have one
 */

export class Tree {
	/**
	 * @param {import('./selection.js').SampleSelection} selection
	 * @param {{inverted: boolean, byThread: boolean}} shape
	 */
	constructor(selection, { inverted, byThread }) {
		const { frames, starts, selves, transforms } = selection.stacks, { list } = selection;
		const focused = inverted ? undefined : transforms.filter(({ verb }) => verb === 'focus').at(-1);

		this.selection = selection;
		this.profile = selection.profile;
		this.inverted = inverted;
		this.byThread = byThread;
		/** Whether it has the outermost frames first. */
		this.startsAtBase = !inverted && !focused;
		this.step = inverted ? -1 : 1;
		this.order = list.slice();
		/** By stack: the index of its frame at level 1, and how many levels it has. */
		this.firsts = new Uint32Array(selves.length);
		this.depths = new Uint32Array(selves.length);
		for (let i = 0; i < list.length; i++) {
			const s = list[i], base = starts[s] + (byThread ? 0 : 1), end = starts[s + 1];
			let first = inverted ? selves[s] : base;

			while (focused && first < end && !focused.isTarget[frames[first]])
				first++;
			this.firsts[s] = first < end ? first : base;
			this.depths[s] = inverted ? first - base + 1 : end - this.firsts[s];
		}
		this.keys = new Uint32Array(list.length);
		this.slots = new Uint32Array(this.profile.labels.length + 1);
		this.root = this.makeNode(null, -1, 0, list.length);
	}

	/**
	 * @param {CallNode | null} parent
	 * @param {number} label
	 * @param {number} from
	 * @param {number} to
	 * @returns {CallNode}
	 */
	makeNode(parent, label, from, to) {
		const { order } = this, { sideOf } = this.profile, { weights } = this.selection;
		/** @type {[Pair, Pair]} */
		const [periods, samples] = [[0, 0], [0, 0]];

		for (let i = from; i < to; i++) {
			periods[sideOf[order[i]]] += weights.periods[order[i]];
			samples[sideOf[order[i]]] += weights.samples[order[i]];
		}
		return { parent, label, from, to, periods, samples, level: parent ? parent.level + 1 : 0, children: undefined };
	}

	/** @param {CallNode} node */
	size(node) {
		return this.selection.size(node.periods);
	}

	/** @param {CallNode} node */
	stacksOf(node) {
		return this.order.subarray(node.from, node.to);
	}

	/** @param {CallNode} node */
	children(node) {
		return node.children ??= this.split(node);
	}

	/**
	 * A counting sort of the node's stacks by their next label. Those that end here go last.
	 * @param {CallNode} node
	 */
	split(node) {
		const { order, keys, slots, firsts, depths, step } = this, { frames } = this.selection.stacks;
		const { from, to, level } = node, none = slots.length - 1, met = [], children = [];

		for (let i = from; i < to; i++) {
			keys[i] = level < depths[order[i]] ? frames[firsts[order[i]] + step * level] : none;
			if (!slots[keys[i]]++)
				met.push(keys[i]);
		}
		met.sort((a, b) => a - b);

		let next = from;
		for (const key of met)
			[slots[key], next] = [next, next + slots[key]];

		const unsorted = order.slice(from, to);
		for (let i = from; i < to; i++)
			order[slots[keys[i]]++] = unsorted[i - from];
		next = from;
		for (const key of met) {
			if (key !== none)
				children.push(this.makeNode(node, key, next, slots[key]));
			next = slots[key];
			slots[key] = 0;
		}
		return this.inverted ? children.sort((a, b) => this.size(b) - this.size(a)) : children;
	}

	/**
	 * @param {CallNode} node
	 * @returns {Pair}
	 */
	selfOf(node) {
		const { stacks, weights } = this.selection;
		/** @type {Pair} */
		const periods = [0, 0];

		for (const s of this.stacksOf(node))
			if (stacks.selves[s] === this.firsts[s] + this.step * (node.level - 1))
				periods[this.profile.sideOf[s]] += weights.periods[s];
		return periods;
	}

	/**
	 * The keys of the labels from the root to a node, for the URL.
	 * @param {CallNode} node
	 */
	pathOf(node) {
		const keys = [];

		for (; node.parent; node = node.parent)
			keys.push(this.profile.label(node.label).key);
		return keys.reverse().join('.');
	}

	/**
	 * Follows a path as far as this tree has it.
	 * @param {string} path
	 */
	nodeAt(path) {
		let node = this.root;

		for (const key of path.split('.')) {
			const child = this.children(node).find(({ label }) => label === this.profile.byKey.get(key));

			if (!child)
				break;
			node = child;
		}
		return node;
	}

	/**
	 * @param {Uint8Array} has by label
	 * @param {CallNode} within only its stacks are searched
	 * @returns {Matches}
	 */
	search(has, within = this.root) {
		const { firsts, depths, step } = this, { stacks: { frames, starts }, weights } = this.selection;
		const { sideOf } = this.profile, deepest = new Uint32Array(firsts.length), list = this.stacksOf(within);
		/** @type {Pair} */
		const periods = [0, 0];

		for (let i = 0; i < list.length; i++) {
			const s = list[i];
			let level = depths[s], isMatch = false;

			while (level && !has[frames[firsts[s] + step * (level - 1)]])
				level--;
			deepest[s] = level;
			// The tree leaves out what lies outside a focus, and inlined leaves when it is inverted.
			for (let at = starts[s]; !level && !this.startsAtBase && at < starts[s + 1]; at++)
				isMatch ||= has[frames[at]] > 0;
			if (level || isMatch)
				periods[sideOf[s]] += weights.periods[s];
		}
		return { has, deepest, periods };
	}

	/**
	 * The size of those stacks of a node that have a match in it or beyond it.
	 * @param {CallNode} node
	 * @param {Matches} matches
	 */
	matchedSize(node, { deepest }) {
		const { order } = this, { periods } = this.selection.weights, { sideOf } = this.profile;
		/** @type {Pair} */
		const sums = [0, 0];

		for (let i = node.from; i < node.to; i++)
			if (deepest[order[i]] >= Math.max(node.level, 1))
				sums[sideOf[order[i]]] += periods[order[i]];
		return this.selection.size(sums);
	}

	/**
	 * The outermost matches at or under a node, in the branches with the most of them first.
	 * @param {CallNode} top
	 * @param {Matches} matches
	 */
	* matchesUnder(top, matches) {
		for (let waiting = [top], node; (node = waiting.pop());) {
			if (matches.has[node.label]) {
				yield node;
				continue;
			}

			const branches = this.children(node).map(child => ({ child, size: this.matchedSize(child, matches) }));
			for (const { child } of branches.filter(({ size }) => size).reverse().sort((a, b) => a.size - b.size))
				waiting.push(child);
		}
	}
}
