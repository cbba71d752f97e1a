// SPDX-License-Identifier: GPL-2.0-or-later
// One function's source lines or instructions, with their shares.

import { byId, element, meterCell } from '../common/dom.js';
import { percent } from '../common/format.js';
import { lineKey, sumLines } from './line-sums.js';
import { memo } from './view.js';

/**
 * @typedef {import('./data.js').Source} Source
 * @typedef {import('./data.js').Annotated} Annotated
 * @typedef {import('./line-sums.js').LineSums} LineSums
 * @typedef {string | {periods: number[], place: string, text: string}} Listed a heading, or a row of code
 */

/**
 * By file, the numbers of the lines to show. The function's own file comes first.
 * @param {Annotated} annotated
 */
function linesToShow({ blocks, sampledBlocks }) {
	/** @type {Map<number, Set<number>>} */
	const byFile = new Map();

	for (const [file, first, last] of [...blocks, ...sampledBlocks])
		for (let line = first; line <= last; line++)
			byFile.set(file, (byFile.get(file) ?? new Set()).add(line));
	return byFile;
}

/**
 * @param {Source} source
 * @param {Annotated} annotated
 * @param {LineSums} sums
 * @returns {Generator<Listed>}
 */
function* listSource({ files, hasText }, annotated, { self, total }) {
	/** @param {string} key */
	const periodsAt = key => [self.get(key) ?? 0, total.get(key) ?? 0];

	for (const [file, numbers] of linesToShow(annotated)) {
		const { path, lines } = files[file];
		let last = 0;

		yield lines || !hasText ? path : `${path} was not found`;
		for (const line of [...numbers].sort((a, b) => a - b)) {
			const periods = periodsAt(lineKey(file, line));

			if (lines?.[line] === undefined && !periods.some(Boolean))
				continue;
			if (lines && last && line > last + 1)
				yield { periods: [0, 0], place: '⋮', text: '' };
			yield { periods, place: String(last = line), text: lines?.[line] ?? '' };
		}
	}
	if (periodsAt('').some(Boolean))
		yield* ['Without line information', { periods: periodsAt(''), place: '', text: '' }];
}

/**
 * @param {Source} source
 * @param {Annotated} annotated
 * @param {LineSums} sums
 * @returns {Generator<Listed>}
 */
function* listInstructions({ files }, { instructions = [], problem }, { byInstruction }) {
	let last = '';

	for (const [index, [address, text, file, line]] of instructions.entries()) {
		const place = file < 0 ? last : `${files[file].path.replace(/.*\//, '')}:${line}`;

		if (place !== last)
			yield `${last = place}  ${files[file].lines?.[line]?.trim() ?? ''}`;
		yield { periods: [byInstruction.get(index) ?? 0], place: address.slice(2), text };
	}
	if (problem)
		yield problem;
	else if (byInstruction.has(-1))
		yield* ['In other builds', { periods: [byInstruction.get(-1) ?? 0], place: '', text: '' }];
}

/** @param {import('./view.js').View} view */
function whyNoSource({ profile, current }) {
	if (profile.compares)
		return 'A comparison has no source. For that, use kperf report --format html --embed source.';
	if (!profile.source)
		return 'This page was made without code. Add --embed source, or --embed source,asm for instructions too.';
	return profile.label(current).kind === 'unnamed' ? 'This code has no symbol.' :
		'The page has the code of only the hottest functions.';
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
		const { selection, profile: { source } } = view;
		const annotated = source?.functions.find(({ label }) => label === view.current);
		const hasInstructions = Boolean(source?.hasInstructions && annotated?.sites.length);
		const isOfInstructions = hasInstructions && Boolean(this.url.get('asm') || !source?.hasText);

		byId('instructions').hidden = !hasInstructions || !source?.hasText;
		byId('instructions').ariaPressed = String(isOfInstructions);
		byId('listing').hidden = !annotated;
		byId('source-note').textContent = !annotated ? whyNoSource(view) : isOfInstructions ? '' :
			'Total includes what a line calls, or has inlined.';
		if (!source || !annotated)
			return;

		const list = isOfInstructions ? listInstructions : listSource;
		const titles = isOfInstructions ? ['Self'] : ['Self', 'Total'];

		byId('code-columns').replaceChildren(...titles.map(title => element('th', { className: 'number' }, title)),
			element('th', { className: 'place' }, isOfInstructions ? 'Address' : 'Line'), element('th', {}));
		this.showRows(selection, list(source, annotated, sumLines(selection, source, annotated)));
	}

	/**
	 * It scrolls to the hottest.
	 * @param {import('./selection.js').SampleSelection} selection
	 * @param {Iterable<Listed>} listed
	 */
	showRows(selection, listed) {
		const body = byId('code-rows'), bars = [];
		let hottest = { period: 0, row: body };

		body.replaceChildren();
		for (const entry of listed) {
			if (typeof entry === 'string') {
				body.append(element('tr', { className: 'heading' }, element('td', { colSpan: 4 }, entry)));
				continue;
			}

			const { periods, place, text } = entry, period = periods[periods.length - 1];
			const cells = periods.map(each => meterCell(each ? percent(selection.share([each, 0], 0)) : '', 0));
			const row = body.appendChild(element('tr', {}, ...cells,
				element('td', { className: 'place' }, place), element('td', { className: 'code' }, text)));

			bars.push(...cells.map((cell, column) => ({ cell, period: periods[column] })).filter(bar => bar.period));
			hottest = period > hottest.period ? { period, row } : hottest;
		}
		for (const { cell, period } of bars)
			cell.style.setProperty('--share', `${100 * period / hottest.period}%`);
		byId('listing').scrollTop = hottest.row.offsetTop - byId('listing').clientHeight / 2;
	}
}
