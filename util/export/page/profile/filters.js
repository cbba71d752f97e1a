// SPDX-License-Identifier: GPL-2.0-or-later
// The lists of events and threads, the filters in force, and what the shares are of.

import { byId, element, refill } from '../common/dom.js';
import { percent } from '../common/format.js';
import { shorten } from '../common/names.js';
import { eachSide, weightText } from './describe.js';
import { secondsText } from './times.js';
import { memo } from './view.js';

// In the list; the timeline has them all.
const MOST_THREADS = 500;

/**
 * The heaviest first.
 * @param {import('./profile.js').Series[]} list
 * @param {(thread: import('./data.js').Thread) => string} keyOf
 */
function groupThreads(list, keyOf) {
	/** @type {Map<string, {key: string, period: number, names: Set<string>, tids: Set<number>}>} */
	const groups = new Map();

	for (const { thread, period } of list) {
		const key = keyOf(thread), group = groups.get(key) ?? { key, period: 0, names: new Set(), tids: new Set() };

		group.period += period;
		group.names.add(thread.name);
		group.tids.add(thread.tid);
		groups.set(key, group);
	}
	return [...groups.values()].sort((a, b) => b.period - a.period).slice(0, MOST_THREADS);
}

/**
 * Two recordings have different thread ids, so a comparison picks threads by name only.
 * @param {import('./selection.js').SampleSelection} selection
 */
function threadOptions({ profile, choice, whole }) {
	const list = profile.series.filter(series => series.event.name === choice.event);
	const byName = groupThreads(list, thread => `name:${thread.name}`);
	/** @param {number} period */
	const share = period => ` · ${percent(100 * period / (whole.periods[0] || 1))}`;

	if (profile.compares)
		return byName.map(({ key, names }) => new Option([...names].join(), key));
	return [
		...byName.filter(({ tids }) => tids.size > 1).map(({ key, names, tids, period }) =>
			new Option(`${[...names]} (${tids.size} threads)${share(period)}`, key)),
		...groupThreads(list, thread => `tid:${thread.tid}`).map(({ key, names, tids, period }) =>
			new Option(`${[...names].join(', ')} ${[...tids]}${share(period)}`, key)),
	];
}

export class Filters {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./profile.js').Profile} profile
	 */
	constructor(url, { events }) {
		this.url = url;
		this.events = /** @type {HTMLSelectElement} */ (byId('event'));
		this.threads = /** @type {HTMLSelectElement} */ (byId('thread'));
		this.kept = memo();
		this.events.append(...events.map(name => new Option(name, name)));
		this.events.hidden = events.length < 2;
		this.events.onchange = () => url.set({ event: this.events.selectedIndex ? this.events.value : '' }, 'event');
		this.threads.onchange = () => url.set({ thread: this.threads.value }, 'thread');
		byId('of-all').onclick = () => url.set({ shares: url.get('shares') ? '' : 'all' });
	}

	/**
	 * A button that removes a filter.
	 * @param {string} text
	 * @param {Record<string, string>} changes
	 */
	chip(text, changes, title = text) {
		const onclick = () => {
			this.url.set(changes);
			if (document.activeElement === document.body)
				this.threads.focus();
		};

		return element('button', { title, ariaLabel: `Remove the filter: ${text}`, onclick }, `${text} ✕`);
	}

	/** @param {import('./selection.js').SampleSelection} selection */
	chips({ profile: { times }, choice: { thread, range }, stacks: { transforms } }) {
		const chips = transforms.map(transform => this.chip(`${transform.verb} ${shorten(transform.name, 32)}`,
			{ do: transforms.filter(other => other !== transform).map(({ text }) => text).join(','), zoom: '' },
			transform.name));

		if (range && times)
			chips.unshift(this.chip(`${range.map(secondsText).join(' s to ')} s`, { time: '' },
				times.head.isJoined ? undefined : times.timeOption(range)));
		if (thread)
			chips.unshift(this.chip(thread.replace(/^\w+:/, 'thread '), { thread: '' }));
		return chips;
	}

	/** @param {import('./selection.js').SampleSelection} selection */
	describeBase(selection) {
		const { base, shown, whole, isFiltered, events } = selection;
		const part = eachSide(selection, side => percent(100 * shown.periods[side] / (whole.periods[side] || 1)));
		const all = `Shares are of all ${weightText(selection, whole)}`;

		if (base === shown)
			return `Shares are of the filtered ${weightText(selection, shown)}, which is ${part} of all.`;
		if (isFiltered)
			return `${all}; the filters leave ${part}.`;
		return events.some(each => each?.hiddenSamples) ? `${all}; the command's filters left ${part}.` : `${all}.`;
	}

	/** @param {import('./view.js').View} view */
	render({ selection }) {
		const { event, thread, ofAll } = selection.choice;

		this.kept([event], () =>
			this.threads.replaceChildren(new Option('All threads', ''), ...threadOptions(selection)));
		if (![...this.threads.options].some(option => option.value === thread))
			this.threads.append(new Option(thread.replace(/^\w+:/, ''), thread));
		this.events.value = event;
		this.threads.value = thread;
		refill(byId('chips'), this.chips(selection));
		byId('base').textContent = event && this.describeBase(selection);
		byId('of-all').hidden = !selection.isFiltered;
		byId('of-all').ariaPressed = String(ofAll);
	}
}
