// SPDX-License-Identifier: GPL-2.0-or-later
// Places a tree's nodes in rows of boxes.

import { isMain, isStartUpCode } from './start-up.js';

/**
 * @typedef {import('./tree.js').CallNode} CallNode
 *
 * @typedef {object} Box
 * @property {'frame' | 'narrow' | 'folded'} kind one node, neighbours too narrow to draw, or a chain of calls
 * @property {CallNode[]} nodes
 * @property {Box | null} parent
 * @property {number} row
 * @property {number} x
 * @property {number} width
 */

const NARROWEST = 1.5;
// What a folded chain leaves out may be this much of the graph's width, and this much of its own.
const LEFT_OUT_OF_GRAPH = 0.01, LEFT_OUT_OF_CHAIN = 0.1, SHORTEST_CHAIN = 2;

/** @param {Box} box */
export const lastNode = box => box.nodes[box.nodes.length - 1];

export class Layout {
	/**
	 * @param {import('./tree.js').Tree} tree
	 * @param {CallNode} zoomed
	 * @param {number} width
	 * @param {(node: CallNode) => boolean} mayFold
	 */
	constructor(tree, zoomed, width, mayFold) {
		this.tree = tree;
		this.zoomed = zoomed;
		this.width = width;
		this.mayFold = mayFold;
		this.scale = width / (tree.size(zoomed) || 1);
		/** @type {CallNode[]} by level, from the root to the zoomed node */
		this.path = [];
		for (let /** @type {CallNode | null} */ node = zoomed; node; node = node.parent)
			this.path[node.level] = node;
		/** @type {Box[][]} */
		this.rows = [];

		/** @type {Box[]} */
		let row = [{ kind: 'frame', nodes: [tree.root], parent: null, row: 0, x: 0, width }];
		for (; row.length; row = row.flatMap(box => box.kind === 'narrow' ? [] : this.boxesUnder(box)))
			this.rows.push(row);
	}

	/**
	 * The start-up frames from a node on that do nothing but call the next.
	 * @param {CallNode} first
	 */
	chainFrom(first) {
		const { tree } = this, { profile } = tree, size = tree.size(first), chain = [];
		const least = size - Math.min(LEFT_OUT_OF_GRAPH * tree.size(tree.root), LEFT_OUT_OF_CHAIN * size);

		for (let above = first.parent; above && profile.isCode[above.label]; above = above.parent)
			if (!isStartUpCode(profile, above))
				return [];
		for (let /** @type {CallNode | undefined} */ node = first; node && profile.isCode[node.label];) {
			chain.push(node);
			node = node === this.zoomed || !this.mayFold(node) ? undefined :
				this.shownChildren(node).find(child => tree.size(child) >= least);
		}

		// Whatever leads to a main function is start-up code, though its names are not known.
		let end = Math.max(chain.map(node => isMain(profile, node)).indexOf(true), 0);
		while (end < chain.length && isStartUpCode(profile, chain[end]))
			end++;

		const last = chain[end - 1];
		const staysShown = last && (isMain(profile, last) || last === this.zoomed || !this.mayFold(last) ||
			!tree.children(last).length);
		return chain.slice(0, staysShown ? end - 1 : end);
	}

	/** @param {CallNode} node */
	shownChildren(node) {
		return node.level < this.zoomed.level ? [this.path[node.level + 1]] : this.tree.children(node);
	}

	/** @param {Box} parent */
	boxesUnder(parent) {
		/** @type {Box[]} */
		const boxes = [];
		const row = parent.row + 1;
		let { x } = parent;

		for (const node of this.shownChildren(lastNode(parent))) {
			const width = node.level <= this.zoomed.level ? this.width : this.tree.size(node) * this.scale;
			const last = boxes.at(-1);

			if (width >= NARROWEST) {
				const chain = this.tree.startsAtBase ? this.chainFrom(node) : [];
				const nodes = chain.length >= SHORTEST_CHAIN ? chain : [node];

				boxes.push({ kind: nodes === chain ? 'folded' : 'frame', nodes, parent, row, x, width });
			} else if (last?.kind === 'narrow') {
				last.nodes.push(node);
				last.width += width;
			} else {
				boxes.push({ kind: 'narrow', nodes: [node], parent, row, x, width });
			}
			x += width;
		}
		return boxes;
	}

	/**
	 * The box that has a node, or else its nearest ancestor.
	 * @param {CallNode} node
	 */
	boxOf(node) {
		const boxes = this.rows.flat();

		for (let /** @type {CallNode | null} */ sought = node; sought; sought = sought.parent) {
			const wanted = sought, box = boxes.find(({ nodes }) => nodes.includes(wanted));

			if (box)
				return { box, node: sought };
		}
		return { box: boxes[0], node: this.tree.root };
	}

	/**
	 * @param {number} row
	 * @param {number} x
	 */
	placeAt(row, x) {
		const box = this.rows[row]?.find(each => x >= each.x && x < each.x + each.width);
		let edge = box?.x ?? 0;

		return box && {
			box,
			node: box.kind === 'narrow' && box.nodes.find(node => (edge += this.tree.size(node) * this.scale) > x) ||
				lastNode(box),
		};
	}
}
