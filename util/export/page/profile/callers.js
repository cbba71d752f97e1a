// SPDX-License-Identifier: GPL-2.0-or-later
// The callers and the callees of one function.

import { byId, element, navigateRows, refill } from '../common/dom.js';
import { counted } from '../common/format.js';
import { activeRow, nameCells, nameHeadings, roomForNames, shareCell } from './cells.js';
import { sumNeighbours } from './functions.js';
import { memo } from './view.js';

const MOST_NEIGHBOURS = 500;

export class Callers {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./view.js').View} view
	 */
	constructor(url, view) {
		this.url = url;
		this.view = view;
		this.kept = { sums: memo(), width: memo() };
		for (const list of ['caller', 'callee'])
			navigateRows(byId(`${list}-rows`));
		new ResizeObserver(() => this.kept.width([byId('callers').clientWidth], () => this.render(this.view)))
			.observe(byId('callers'));
	}

	/**
	 * @param {'caller' | 'callee'} list
	 * @param {import('./functions.js').Neighbour[]} neighbours
	 */
	showList(list, neighbours) {
		const { profile, selection } = this.view, titles = profile.compares ? ['Old', 'New'] : ['Share'];

		byId(`${list}-title`).textContent = counted(neighbours.length, list) +
			(neighbours.length > MOST_NEIGHBOURS ? `; these are the first ${MOST_NEIGHBOURS}` : '');
		byId(`${list}-columns`).replaceChildren(
			...titles.map(title => element('th', { className: 'number' }, title)), ...nameHeadings());

		const room = roomForNames(byId(`${list}-columns`));
		refill(byId(`${list}-rows`), neighbours.slice(0, MOST_NEIGHBOURS).map(({ label, periods }, index) => activeRow(
			[...titles.map((_, side) => shareCell(selection.share(periods, side))), ...nameCells(profile, label, room)],
			!index, () => this.url.set({ fn: profile.label(label).key }))));
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		const { selection, current, panel } = this.view = view;

		byId('callers').hidden = panel !== 'callers';
		if (panel !== 'callers')
			return;

		const [callers, callees] = this.kept.sums([selection, current], () =>
			[sumNeighbours(selection, current, -1), sumNeighbours(selection, current, 1)]);
		this.showList('caller', callers);
		this.showList('callee', callees);
	}
}
