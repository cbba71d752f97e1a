// SPDX-License-Identifier: GPL-2.0-or-later
// The flame graph, with its pointer and its keyboard cursor. The canvas is only as tall as its window.

import { byId, showTip, startDrawing } from '../common/dom.js';
import { legendEntry, tint } from './colours.js';
import { describeChain, describeNode, sharesText } from './describe.js';
import { GraphPainter, ROW } from './graph-painter.js';
import { Layout, lastNode } from './layout.js';
import { memo } from './view.js';

/** @typedef {{box: import('./layout.js').Box, node: import('./tree.js').CallNode}} Place */

export class Graph {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./view.js').View} view
	 */
	constructor(url, view) {
		this.url = url;
		this.view = view;
		this.canvas = /** @type {HTMLCanvasElement} */ (byId('flames'));
		this.scroller = byId('scroller');
		this.kept = { marks: memo(), painter: memo(), scroll: memo() };
		this.cursor = view.zoomed;
		this.showsCursor = false;
		/** @type {Place | undefined} */
		this.hovered = undefined;
		this.listen();
	}

	listen() {
		const { canvas, scroller, url } = this;
		/** @param {MouseEvent} event */
		const placeAt = ({ offsetX, offsetY }) =>
			this.layout.placeAt(Math.floor((offsetY + scroller.scrollTop) / ROW), offsetX);

		scroller.onscroll = () => this.draw();
		new ResizeObserver(() => this.draw()).observe(scroller);
		canvas.onmousemove = event => {
			const before = this.hovered?.box;

			this.hovered = placeAt(event);
			canvas.style.cursor = this.hovered ? 'pointer' : '';
			showTip(this.hovered ? this.describe(this.hovered) : [], event.clientX, event.clientY);
			if (this.hovered?.box !== before)
				this.draw();
		};
		canvas.onmouseleave = () => { this.hovered = undefined; showTip([]); this.draw(); };
		canvas.onclick = event => {
			const place = placeAt(event);

			this.showsCursor = false;
			if (place)
				this.open(place);
		};
		scroller.onkeydown = event => this.pressKey(event);
		scroller.onfocus = () => scroller.matches(':focus-visible') && this.moveCursor(this.cursor);
		scroller.onblur = () => { this.showsCursor = false; showTip([]); this.draw(); };
		byId('reset').onclick = () => { url.set({ zoom: '' }); scroller.focus(); };
		byId('invert').onclick = () => url.set({ invert: this.view.tree.inverted ? '' : 'on', zoom: '', view: '' });
		byId('fold').onclick = () => url.set({ fold: url.get('fold') ? '' : 'off' });
		byId('by-thread').onclick = () =>
			url.set({ threads: url.get('threads') ? '' : this.view.tree.byThread ? 'off' : 'on', zoom: '' });
	}

	get pickedFrames() {
		const { tree, zoomed, picked, profile } = this.view;

		return this.kept.marks([zoomed, picked], () =>
			tree.search(new Uint8Array(profile.labels.length).fill(1, picked, picked + 1), zoomed));
	}

	get painter() {
		const { view, kept } = this, { tree, zoomed, matches, picked } = view;
		const width = this.scroller.clientWidth, folds = !this.url.get('fold');
		// A click picks the frame that it zooms to, which needs no search to be found.
		const marks = matches ?? (picked < 0 || picked === zoomed.label ? null : this.pickedFrames);

		return kept.painter([zoomed, width, folds, marks, picked], () =>
			new GraphPainter(new Layout(tree, zoomed, width, node => folds && !marks?.has[node.label]), view, marks));
	}

	get layout() {
		return this.painter.layout;
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		const { tree, zoomed, profile, selection } = this.view = view;

		byId('graph').hidden = view.panel !== 'graph';
		byId('reset').hidden = !zoomed.parent;
		byId('invert').ariaPressed = String(tree.inverted);
		byId('by-thread').ariaPressed = String(tree.byThread);
		byId('fold').ariaPressed = String(!this.url.get('fold'));
		byId('zoomed').textContent = zoomed.parent ?
			`${sharesText(selection, zoomed.periods)} in ${profile.title(zoomed.label)}` :
			`${tree.inverted ? 'Callers' : 'Callees'} are below. Click a frame to zoom.`;
		byId('legend').replaceChildren(...this.legend());
		if (view.panel !== 'graph')
			return;
		this.kept.scroll([zoomed], () => {
			this.hovered = undefined;
			this.cursor = zoomed;
			showTip([]);
			this.scrollTo(this.layout.boxOf(zoomed).box.row, this.scroller.clientHeight / 2);
		});
		this.draw();
	}

	legend() {
		const { compares, labels } = this.view.profile;

		if (compares)
			return [legendEntry('grew'), legendEntry('shrank'), legendEntry('~ noise', tint('quiet'))];
		return ['program', 'library', 'kernel', 'JIT', 'unknown']
			.filter(kind => labels.some(label => label.binary?.kind === kind)).map(kind => legendEntry(kind));
	}

	draw() {
		const { clientWidth, clientHeight, scrollTop } = this.scroller;

		if (!clientWidth)
			return;
		byId('extent').style.height = `${this.layout.rows.length * ROW}px`;
		this.painter.paint(startDrawing(this.canvas, clientWidth, clientHeight), scrollTop, clientHeight,
			[this.hovered?.box, this.showsCursor ? this.layout.boxOf(this.cursor).box : undefined]);
	}

	/**
	 * @param {number} row
	 * @param {number} below how many pixels must be in view from it on
	 */
	scrollTo(row, below = ROW) {
		const { scroller } = this, top = row * ROW - scroller.scrollTop;

		byId('extent').style.height = `${this.layout.rows.length * ROW}px`;
		if (top < 0 || top + below > scroller.clientHeight)
			scroller.scrollTop = (row - 3) * ROW;
	}

	/** @param {Place} place */
	describe({ box, node }) {
		return box.kind === 'folded' ? describeChain(this.view.tree, box.nodes) : describeNode(this.view.tree, node);
	}

	/** @param {Place} place */
	open({ box, node }) {
		const { tree, profile } = this.view, { key, binary } = profile.label(node.label);

		if (box.kind === 'folded')
			this.url.set({ fold: 'off' });
		else
			this.url.set({ zoom: tree.pathOf(node), fn: binary ? key : '' });
	}

	/**
	 * Scrolls to a node and outlines it.
	 * @param {import('./tree.js').CallNode} node
	 */
	showNode(node) {
		this.cursor = node;
		this.showsCursor = true;
		this.scrollTo(this.layout.boxOf(node).box.row);
		this.draw();
	}

	/** Scrolls to the picked function, or to the narrow frames that lead to it. */
	showPicked() {
		const { tree, zoomed, panel } = this.view;

		for (const node of panel === 'graph' ? tree.matchesUnder(zoomed, this.pickedFrames) : []) {
			this.cursor = node;
			this.scrollTo(this.layout.boxOf(node).box.row);
			break;
		}
	}

	/** @param {import('./tree.js').CallNode} node */
	moveCursor(node) {
		const place = this.layout.boxOf(node), lines = this.describe(place);

		this.showNode(place.node);

		const { left, top } = this.canvas.getBoundingClientRect();
		showTip(lines, left + place.box.x, top + place.box.row * ROW - this.scroller.scrollTop + 6);
		byId('spoken').textContent = lines.map(line => line.textContent).join('. ');
	}

	/**
	 * The node that an arrow leads to from the cursor.
	 * @param {string} key
	 */
	nodeTowards(key) {
		const { rows } = this.layout, { box, node } = this.layout.boxOf(this.cursor);
		const row = rows[box.row].flatMap(each => each.kind === 'folded' ? lastNode(each) : each.nodes);
		const at = row.indexOf(box.kind === 'folded' ? lastNode(box) : node);

		if (key === 'ArrowUp')
			return box.parent && lastNode(box.parent);
		if (key !== 'ArrowDown')
			return row[at + (key === 'ArrowLeft' ? -1 : 1)];
		return (rows[box.row + 1] ?? []).filter(each => each.parent === box).flatMap(each => each.nodes[0])
			.sort((a, b) => this.view.tree.size(b) - this.view.tree.size(a))[0];
	}

	/** @param {KeyboardEvent} event */
	pressKey(event) {
		const { tree, zoomed } = this.view;

		if (event.altKey || event.ctrlKey || event.metaKey)
			return;
		if (event.key.startsWith('Arrow'))
			this.cursor = this.nodeTowards(event.key) ?? this.cursor;
		else if (event.key === 'Enter')
			this.open(this.layout.boxOf(this.cursor));
		else if (event.key === 'Backspace')
			this.url.set({ zoom: tree.pathOf(zoomed.parent ?? zoomed) });
		else
			return;
		event.preventDefault();
		this.moveCursor(this.cursor);
	}

	/** The label at the cursor, if the keyboard is on a frame of code; else -1. */
	labelAtCursor() {
		const isUsed = this.showsCursor && document.activeElement === this.scroller;

		return isUsed && this.view.profile.isCode[this.cursor.label] ? this.cursor.label : -1;
	}
}
