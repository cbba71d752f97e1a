// SPDX-License-Identifier: GPL-2.0-or-later
// The search box. It steps through the matches, and zooms until each is wide enough to read.

import { byId } from '../common/dom.js';
import { baseText, sharesText } from './describe.js';

/**
 * @typedef {import('./tree.js').CallNode} CallNode
 *
 * @typedef {object} MatchWalk how far the user has stepped
 * @property {import('./tree.js').Matches} matches
 * @property {CallNode} top
 * @property {CallNode[]} found
 * @property {Iterator<CallNode>} rest
 * @property {number} at
 */

const READABLE_WIDTH = 60;

export class Search {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./graph.js').Graph} graph
	 */
	constructor(url, graph) {
		this.url = url;
		this.graph = graph;
		this.input = /** @type {HTMLInputElement} */ (byId('search'));
		/** The user's own zoom, and the one that the search has put in its place. */
		this.zooms = { own: '', shown: '' };
		/** @type {MatchWalk | undefined} */
		this.walk = undefined;
		this.input.oninput = () => this.searchFor(this.input.value);
		this.input.onkeydown = event => {
			if (event.key === 'Enter')
				this.step(event.shiftKey ? -1 : 1);
		};
		byId('next-match').onclick = () => this.step(1);
	}

	/** @param {import('./view.js').View} view */
	render({ matches, selection }) {
		const text = this.url.get('q'), isFound = Boolean(matches?.periods.some(period => period));

		if (this.input.value !== text)
			this.input.value = text;
		byId('next-match').hidden = !isFound;
		byId('matched').textContent = !text ? '' : !matches ? 'Not a regular expression' : !isFound ? 'No match' :
			`Matched ${sharesText(selection, matches.periods)} ${baseText(selection)}`;
	}

	ownZoom() {
		if (this.url.get('zoom') !== this.zooms.shown)
			this.zooms = { own: this.url.get('zoom'), shown: this.url.get('zoom') };
		return this.zooms.own;
	}

	/** @param {string} text */
	searchFor(text) {
		this.zooms.shown = this.ownZoom();
		this.url.set({ q: text, zoom: this.zooms.own }, 'search');
		this.graph.showsCursor = false;
		this.step(0);
		this.graph.draw();
	}

	/**
	 * It looks within the user's zoom if there is a match there, and else everywhere.
	 * @param {number} by 1 for the next, -1 for the one before, 0 for the first
	 */
	step(by) {
		const { tree, matches, panel } = this.graph.view, own = tree.nodeAt(this.ownZoom());

		if (!matches || panel !== 'graph')
			return;

		const top = tree.matchesUnder(own, matches).next().done ? tree.root : own;
		if (this.walk?.matches !== matches || this.walk.top !== top)
			this.walk = { matches, top, found: [], rest: tree.matchesUnder(top, matches), at: -1 };

		const { walk } = this, { found } = walk;
		walk.at = by ? Math.max(walk.at + by, 0) : 0;
		if (walk.at === found.length) {
			const next = walk.rest.next();

			if (next.done)
				walk.at = 0;
			else
				found.push(next.value);
		}
		if (found.length)
			this.bringIntoView(found[walk.at], top);
		// In a narrow window the graph is far below the search box.
		if (by)
			this.graph.scroller.scrollIntoView({ block: 'nearest' });
	}

	/**
	 * @param {CallNode} node
	 * @param {CallNode} top the furthest that it may zoom out
	 */
	bringIntoView(node, top) {
		const { tree } = this.graph.view, widest = tree.size(node) * this.graph.scroller.clientWidth / READABLE_WIDTH;
		let zoomed = node;

		while (zoomed !== top && zoomed.parent && tree.size(zoomed.parent) <= widest)
			zoomed = zoomed.parent;
		this.zooms.shown = tree.pathOf(zoomed);
		this.url.set({ zoom: this.zooms.shown }, 'search');
		this.graph.showNode(node);
	}
}
