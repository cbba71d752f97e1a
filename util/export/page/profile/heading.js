// SPDX-License-Identifier: GPL-2.0-or-later
// The top of the page: the recording's name, facts and quality notes.

import { byId, element } from '../common/dom.js';
import { counted, duration, grouped } from '../common/format.js';
import { amountText, eachSide, samplesText } from './describe.js';

/**
 * A note on a terminal has a line for each cause, and below it, further indented, what to do.
 * @param {string[]} lines
 */
function noteItems(lines) {
	const text = lines.join('\n').replace(/\n {6,}/g, ' '), [first, ...others] = text.split(/\n */);

	return (first.startsWith('Note:') && others.length ? others : [[first, ...others].join(' ')])
		.map(item => item.replace(/^([\d.]+%) have/, '$1 of the samples have'));
}

/** @param {import('./data.js').TimelineHead} head */
function timelineNotes({ step, sampleLimit, shortestSpan, markerStep, isJoined, hasSums }) {
	return [
		step && `The timeline is thinned, since there are over ${grouped(sampleLimit)} samples. They are summed ` +
			`in steps of ${duration(step)}, and a range covers whole steps. No sample is left out.`,
		shortestSpan && `The timeline is thinned: it leaves out runs and waits shorter than ${duration(shortestSpan)}.`,
		markerStep > 1 && `The timeline is thinned: it marks one hit in ${grouped(markerStep)}. All hits are counted.`,
		hasSums && 'Waits under the recorder\'s --off-cpu-thresh (10 ms by default) are stored as sums. ' +
			'In a busy stretch they may count up to 200 ms late.',
		isJoined && 'On the timeline, each recording starts where the one before it ends.',
	].filter(note => typeof note === 'string');
}

/** @param {import('./profile.js').Profile} profile */
export function showHeading({ sides, notes, times }) {
	const items = [
		...sides.flatMap(side => side.notes.flatMap(noteItems).map(item => `${side.file}: ${item}`)),
		...notes.flatMap(noteItems),
		...times ? timelineNotes(times.head) : [],
	];
	const facts = sides.map(side => new Map(side.facts));

	byId('title').textContent = sides.map(side => side.file).join(' → ');
	document.title = `${byId('title').textContent} · kperf`;
	for (const heading of new Set(facts.flatMap(own => [...own.keys()]))) {
		const text = [...new Set(facts.map(own => own.get(heading) ?? '?'))].join(' → ');

		byId('facts').append(element('div', {}, element('dt', {}, heading), element('dd', {}, text)));
	}
	byId('notes').hidden = !items.length;
	byId('note-count').textContent = counted(items.length, 'note');
	byId('note-list').append(...items.map(item => element('li', {}, item)));
}

/** @param {import('./view.js').View} view */
export function showSummary({ profile, selection }) {
	const { choice, whole } = selection;
	const span = profile.sides.every(side => side.duration) ?
		` · recorded over ${eachSide(selection, side => duration(profile.sides[side].duration))}` : '';

	byId('summary').textContent = !choice.event ? 'No samples' :
		`${samplesText(selection, whole.samples)} of ${choice.event} · ${amountText(selection, whole.periods)}${span}`;
}
