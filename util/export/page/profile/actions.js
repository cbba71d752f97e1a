// SPDX-License-Identifier: GPL-2.0-or-later
// The bar of the current function: its figures, the views of it, and the transforms.

import { byId } from '../common/dom.js';
import { shorten } from '../common/names.js';
import { sharesText, weightText } from './describe.js';
import { transformText } from './transforms.js';
import { PANELS } from './view.js';

/** @type {import('./transforms.js').Verb[]} */
const VERBS = ['focus', 'ignore', 'hide', 'merge'];
// Buttons, with the keys of the URL that turn them off.
const SWITCHES = [['show-inlined', 'inline'], ['show-timeline', 'timeline'], ['show-table', 'table']];

export class Actions {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./view.js').View} view
	 */
	constructor(url, view) {
		this.url = url;
		this.view = view;
		this.target = /** @type {HTMLSelectElement} */ (byId('target'));
		for (const verb of VERBS)
			byId(verb).onclick = () => this.transform(verb, this.view.current, this.target.value === 'binary');
		for (const panel of PANELS)
			byId(`show-${panel}`).onclick = () => this.showPanel(panel, this.view.picked);
		for (const [id, key] of SWITCHES)
			byId(id).onclick = () => url.set({ [key]: url.get(key) ? '' : 'off' });
		byId('show-inlined').hidden = !view.profile.isInlined.includes(1);
		byId('show-timeline').hidden = !view.profile.times;
	}

	/**
	 * @param {string} panel
	 * @param {number} label the function to show, or -1
	 */
	showPanel(panel, label) {
		this.url.set({ view: panel === 'graph' ? '' : panel, fn: this.view.profile.label(label).key });
	}

	/**
	 * @param {import('./transforms.js').Verb} verb
	 * @param {number} label
	 * @param {boolean} isOfBinary
	 */
	transform(verb, label, isOfBinary) {
		const { profile, selection } = this.view, steps = selection.stacks.transforms.map(({ text }) => text);
		const step = transformText(profile, verb, label, isOfBinary);
		const staysShown = verb === 'focus' || verb === 'merge' && !isOfBinary;

		if (label >= 0 && !steps.includes(step))
			this.url.set({ do: [...steps, step].join(','), zoom: '', fn: staysShown ? profile.label(label).key : '' });
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		const { profile, selection, functions, current, panel } = this.view = view;
		const row = functions.find(({ label }) => label === current), title = profile.title(current);

		for (const each of PANELS)
			byId(`show-${each}`).ariaPressed = String(each === panel);
		for (const [id, key] of SWITCHES)
			byId(id).ariaPressed = String(!this.url.get(key));
		byId('function').style.visibility = current < 0 ? 'hidden' : '';
		Object.assign(byId('function-name'), { textContent: shorten(title, 90), title });
		byId('function-figures').textContent = !row ? 'It is on none of these stacks.' :
			`Self ${sharesText(selection, row.self)} · Total ${sharesText(selection, row.total)} · ` +
			`Self is ${weightText(selection, { periods: row.self, samples: row.samples })}`;
		this.target.options[1].text = `all of ${profile.label(current).binary?.name}`;
	}
}
