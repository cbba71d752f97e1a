// SPDX-License-Identifier: GPL-2.0-or-later
// One function's source lines or instructions, with their shares of its own samples, as annotate has them.

import { byId, element, meterCell } from '../common/dom.js';
import { counted, percent } from '../common/format.js';
import { memo } from './view.js';

/**
 * @typedef {import('./data.js').Source} Source
 * @typedef {import('./data.js').Annotated} Annotated
 *
 * @typedef {object} SiteSums periods
 * @property {Map<string, number>} byLine by file and line
 * @property {Map<string, number>} byOwnLine the same with what is inlined at a line of the function itself
 * @property {Map<number, number>} byInstruction
 * @property {number} period
 * @property {number} samples
 */

/**
 * All code without a line has one key.
 * @param {number} file
 * @param {number} line
 */
const lineKey = (file, line) => file < 0 ? '' : `${file}:${line}`;

/**
 * @template Key
 * @param {Map<Key, number>} sums
 * @param {Key} key
 * @param {number} period
 */
const addTo = (sums, key, period) => sums.set(key, (sums.get(key) ?? 0) + period);

/**
 * @param {import('./selection.js').SampleSelection} selection
 * @param {Source} source
 * @param {Annotated} annotated
 */
function sumSites({ profile, list, weights }, { functions }, annotated) {
	const first = functions.slice(0, functions.indexOf(annotated)).reduce((sum, { sites }) => sum + sites.length, 1);
	/** @type {SiteSums} */
	const sums = { byLine: new Map(), byOwnLine: new Map(), byInstruction: new Map(), period: 0, samples: 0 };

	for (const s of list) {
		const index = profile.series[profile.seriesOf[s]].site - first, period = weights.periods[s];

		if (index < 0 || index >= annotated.sites.length)
			continue;

		const [file, line, ownFile, ownLine, instruction] = annotated.sites[index];
		addTo(sums.byLine, lineKey(file, line), period);
		addTo(sums.byOwnLine, lineKey(ownFile, ownLine), period);
		addTo(sums.byInstruction, instruction, period);
		sums.period += period;
		sums.samples += weights.samples[s];
	}
	return sums;
}

/**
 * @param {number | undefined} period
 * @param {SiteSums} sums
 */
function lineShareCell(period, sums) {
	const share = 100 * (period ?? 0) / (sums.period || 1);

	return meterCell(period ? percent(share) : '', share);
}

/** @param {string} text */
const headingRow = text => element('tr', { className: 'heading' }, element('td', { colSpan: 4 }, text));

/**
 * @param {HTMLElement[]} shares
 * @param {string} place
 * @param {string} text
 */
const codeRow = (shares, place, text) => element('tr', {}, ...shares,
	element('td', { className: 'place' }, place), element('td', { className: 'code' }, text));

/**
 * @param {Source} source
 * @param {Annotated} annotated
 * @param {SiteSums} sums
 * @param {boolean} hasInlines
 */
function sourceRows({ files, hasText }, annotated, sums, hasInlines) {
	const blocks = [true, false].flatMap(own => annotated.blocks.filter(([file]) => file === annotated.file === own));
	const rows = [];
	/** @param {string} key */
	const shares = key => (hasInlines ? [sums.byLine, sums.byOwnLine] : [sums.byLine])
		.map(map => lineShareCell(map.get(key), sums));

	for (const [index, [file, first, last]] of blocks.entries()) {
		const { path, lines } = files[file];

		if (file !== blocks[index - 1]?.[0])
			rows.push(headingRow(lines || !hasText ? path : `${path} was not found`));
		else if (lines)
			rows.push(codeRow(shares('none'), '⋮', ''));
		for (let line = first; line <= last; line++) {
			const key = lineKey(file, line);

			if (lines?.[line] !== undefined || sums.byLine.has(key) || sums.byOwnLine.has(key))
				rows.push(codeRow(shares(key), String(line), lines?.[line] ?? ''));
		}
	}
	if (sums.byLine.has(''))
		rows.push(headingRow('Without line information'), codeRow(shares(''), '', ''));
	return rows;
}

/**
 * @param {Source} source
 * @param {Annotated} annotated
 * @param {SiteSums} sums
 */
function instructionRows({ files }, { instructions = [], problem }, sums) {
	const rows = problem ? [headingRow(problem)] : [];
	let last = '';

	for (const [index, [address, text, file, line]] of instructions.entries()) {
		const place = file < 0 ? last : `${files[file].path.replace(/.*\//, '')}:${line}`;

		if (place !== last)
			rows.push(headingRow(`${last = place}  ${files[file].lines?.[line]?.trim() ?? ''}`));
		rows.push(codeRow([lineShareCell(sums.byInstruction.get(index), sums)], address.slice(2), text));
	}
	if (!problem && sums.byInstruction.has(-1))
		rows.push(headingRow('In other builds'), codeRow([lineShareCell(sums.byInstruction.get(-1), sums)], '', ''));
	return rows;
}

/**
 * @param {import('./view.js').View} view
 * @returns {string}
 */
function whyNoSource({ profile, current }) {
	const { kind } = profile.label(current);

	if (profile.compares)
		return 'A comparison has no source. For that, use kperf report --format html --embed source.';
	if (!profile.source)
		return 'This page was made without code. Add --embed source, or --embed source,asm for instructions too.';
	if (kind === 'inlined')
		return 'Inlined code is shown with the functions that it is inlined in. Pick one of its callers.';
	if (kind !== 'function')
		return 'This code has no symbol of its own.';
	return `It has no Self, or is not among the ${profile.source.limit} functions with the most.`;
}

export class SourceListing {
	/** @param {import('../common/url-state.js').UrlState} url */
	constructor(url) {
		this.url = url;
		this.kept = memo();
		byId('instructions').onclick = () => url.set({ asm: url.get('asm') ? '' : 'on' });
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		byId('source').hidden = view.panel !== 'source';
		if (view.panel === 'source')
			this.kept([view.selection, view.current, this.url.get('asm')], () => this.show(view));
	}

	/** @param {import('./view.js').View} view */
	show(view) {
		const { source } = view.profile, annotated = source?.functions.find(({ label }) => label === view.current);
		const isOfInstructions = Boolean(source?.hasInstructions && (this.url.get('asm') || !source.hasText));

		byId('instructions').hidden = !annotated || !source?.hasText || !source.hasInstructions;
		byId('instructions').ariaPressed = String(isOfInstructions);
		byId('listing').hidden = !annotated;
		if (!source || !annotated) {
			byId('source-note').textContent = whyNoSource(view);
			return;
		}

		const sums = sumSites(view.selection, source, annotated);
		const hasInlines = !isOfInstructions &&
			annotated.sites.some(([file, line, ownFile, ownLine]) => file !== ownFile || line !== ownLine);
		const rows = (isOfInstructions ? instructionRows : sourceRows)(source, annotated, sums, hasInlines);
		const titles = hasInlines ? ['Self', '+ Inlined'] : ['Self'];

		byId('source-note').textContent = `Shares here are of the ${counted(sums.samples, 'sample')} in its own code.`;
		byId('code-columns').replaceChildren(...titles.map(title => element('th', { className: 'number' }, title)),
			element('th', { className: 'place' }, isOfInstructions ? 'Address' : 'Line'), element('th', {}));
		byId('code-rows').replaceChildren();
		for (const row of rows)
			byId('code-rows').append(row);
		this.scrollToHottest(rows, hasInlines ? 1 : 0);
	}

	/**
	 * @param {HTMLTableRowElement[]} rows
	 * @param {number} column
	 */
	scrollToHottest(rows, column) {
		/** @param {HTMLTableRowElement} [row] */
		const shareOf = row => parseFloat(row?.cells[column]?.style.getPropertyValue('--share') ?? '') || 0;
		const hottest = rows.reduce((best, row) => shareOf(row) > shareOf(best) ? row : best, rows[0]);

		byId('listing').scrollTop = (hottest?.offsetTop ?? 0) - byId('listing').clientHeight / 2;
	}
}
