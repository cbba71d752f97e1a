// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the rows of a flame graph that are in its window.

import { themeColour } from '../common/theme.js';
import { labelTint, tint } from './colours.js';
import { lastNode } from './layout.js';
import { areStacksNoise } from './noise.js';

/** @typedef {import('./layout.js').Box} Box */

export const ROW = 20;
const PADDING = 4;

// It keeps what it has worked out for each box, so it is for one layout and one view.
export class GraphPainter {
	/**
	 * @param {import('./layout.js').Layout} layout
	 * @param {import('./view.js').View} view
	 * @param {import('./tree.js').Matches | null} marks what to show among narrow frames
	 */
	constructor(layout, view, marks) {
		this.layout = layout;
		this.view = view;
		this.marks = marks;
		/** @type {Map<Box, {text: string, isNoise: boolean, marked: number}>} */
		this.known = new Map();
		/** The change that gets the strongest colour. */
		this.greatestChange = !view.profile.compares ? 0 : layout.rows.flat().reduce((most, { nodes }) =>
			Math.max(most, Math.abs(view.selection.change(nodes[0].periods))), 1);
	}

	/**
	 * @param {Box} box
	 * @param {number} room in letters
	 */
	textOf({ kind, nodes }, room) {
		const names = kind !== 'folded' ? [] : nodes.map(node => this.view.profile.label(node.label).name);

		if (kind === 'frame')
			return room < 3 ? '' : this.view.profile.shortName(nodes[0].label, room);

		const forms = kind === 'narrow' ? [`${nodes.length} narrow frames`] : [
			`▸ ${names.join(' › ')}`, `▸ ${names.length} start-up frames`, `▸ ${names.length} frames`, '▸',
		];
		return forms.find(form => form.length <= room) ?? '';
	}

	/**
	 * @param {Box} box
	 * @param {number} letter the width of one
	 */
	detailsOf(box, letter) {
		const { tree, profile, selection } = this.view, { marks } = this;
		let details = this.known.get(box);

		if (!details) {
			const [node] = box.nodes, room = Math.floor((box.width - 2 * PADDING) / letter);
			const isNoise = profile.compares && box.kind === 'frame' && areStacksNoise(selection, tree.stacksOf(node));
			const mark = isNoise && room > 12 && selection.change(node.periods) ? ' ~' : '';
			const text = this.textOf(box, room - mark.length);
			const marked = box.kind === 'narrow' && marks ?
				box.nodes.reduce((sum, each) => sum + tree.matchedSize(each, marks), 0) : 0;

			this.known.set(box, details = { text: text + mark, isNoise, marked });
		}
		return details;
	}

	/**
	 * @param {Box} box
	 * @param {boolean} isNoise
	 */
	fillOf(box, isNoise) {
		const { profile, selection, matches } = this.view, node = lastNode(box), strength = matches ? 0.3 : 1;

		if (box.kind !== 'frame')
			return tint('quiet');
		if (matches?.has[node.label])
			return tint('match');
		if (!profile.compares)
			return labelTint(profile.label(node.label), strength);

		const change = selection.change(node.periods), degree = Math.min(Math.abs(change) / this.greatestChange, 1);
		return tint(isNoise ? 'quiet' : change > 0 ? 'grew' : 'shrank', 0, strength * (0.2 + 0.8 * degree ** 0.7));
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} top how far the graph is scrolled
	 * @param {number} height of its window
	 * @param {(Box | undefined)[]} outlined
	 */
	paint(pen, top, height, outlined) {
		const { rows, zoomed, scale } = this.layout, letter = pen.measureText('m').width;
		const [ink, accent] = ['text', 'accent'].map(themeColour);
		/** @param {number} x */
		const snap = x => Math.round(x * devicePixelRatio) / devicePixelRatio;

		for (const box of rows.slice(Math.max(0, Math.floor(top / ROW)), Math.ceil((top + height) / ROW)).flat()) {
			const { text, isNoise, marked } = this.detailsOf(box, letter), x = snap(box.x), y = box.row * ROW - top;
			const width = Math.max(snap(box.x + box.width) - x - (box.kind === 'narrow' ? 0 : 1), 0.5);
			const isPicked = box.kind === 'frame' && box.nodes[0].label === this.view.picked && box.row > 0;

			pen.globalAlpha = lastNode(box).level < zoomed.level ? 0.6 : 1;
			pen.fillStyle = this.fillOf(box, isNoise);
			pen.fillRect(x, y, width, ROW - 1);
			if (marked) {
				pen.fillStyle = tint('match');
				pen.fillRect(x, y, Math.max(marked * scale, 1), ROW - 1);
			}
			pen.globalAlpha = 1;
			if (isPicked || outlined.includes(box)) {
				Object.assign(pen, { lineWidth: 2, strokeStyle: outlined.includes(box) ? ink : accent });
				pen.strokeRect(x + 1, y + 1, Math.max(width - 2, 0), ROW - 3);
			}
			if (text) {
				pen.fillStyle = ink;
				pen.fillText(text, x + PADDING, y + ROW / 2, width - PADDING);
			}
		}
	}
}
