// SPDX-License-Identifier: GPL-2.0-or-later
// The cells and rows that the tables of functions share.

import { element, meterCell } from '../common/dom.js';
import { percent } from '../common/format.js';

/** @param {number} share */
export const shareCell = share => meterCell(percent(share), share);

/**
 * How many letters fit in the column of names. The table's heading must be there already.
 * @param {HTMLElement} table
 */
export function roomForNames(table) {
	const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement('canvas').getContext('2d'));

	ruler.font = getComputedStyle(table).getPropertyValue('--mono');
	return Math.floor(((table.querySelector('th.name')?.clientWidth ?? 0) - 16) / ruler.measureText('m').width);
}

/**
 * @param {import('./profile.js').Profile} profile
 * @param {number} label
 * @param {number} room
 */
export function nameCells(profile, label, room) {
	const { name, binary } = profile.label(label), title = profile.title(label), mark = title.slice(name.length);
	const shown = profile.shortName(label, Math.max(room - mark.length, Math.min(room, 16)));

	return [
		element('td', { className: 'name', title: `${title}\n${binary?.name}` }, shown + mark),
		element('td', { className: 'binary', title: binary?.name }, binary?.name ?? ''),
	];
}

export const nameHeadings = () => [
	element('th', { className: 'name' }, 'Function'), element('th', { className: 'binary' }, 'Binary'),
];

/**
 * A row that navigateRows() moves to.
 * @param {HTMLElement[]} cells
 * @param {boolean} isTabStop
 * @param {() => void} onclick
 */
export const activeRow = (cells, isTabStop, onclick) =>
	element('tr', { tabIndex: isTabStop ? 0 : -1, onclick }, ...cells);
