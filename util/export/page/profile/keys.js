// SPDX-License-Identifier: GPL-2.0-or-later
// The keys that work all over the page. The dialog #keys lists them.

import { byId } from '../common/dom.js';

/**
 * @typedef {object} Parts
 * @property {import('./graph.js').Graph} graph
 * @property {import('./search.js').Search} search
 * @property {import('./actions.js').Actions} actions
 */

/** @type {Record<string, import('./transforms.js').Verb>} */
const VERB_KEYS = { f: 'focus', x: 'ignore', h: 'hide', m: 'merge' };
/** @type {Record<string, string>} */
const PANEL_KEYS = { g: 'graph', c: 'callers', s: 'source' };
/** @type {Record<string, string>} */
const BUTTON_KEYS = {
	i: 'invert', u: 'fold', b: 'by-thread', o: 'show-inlined', a: 'instructions', z: 'zoom-time', '?': 'help',
};

/** Moves the keyboard into the panel that is shown. */
function focusPanel() {
	const stops = ['#scroller', '#callers [tabindex="0"]', '#listing', '#views .group [aria-pressed="true"]'];

	stops.map(stop => /** @type {HTMLElement | null} */ (document.querySelector(stop)))
		.find(stop => stop && !stop.closest('[hidden]'))?.focus();
}

/**
 * Undoes one thing at a time: the search, then being in a control, then the zoom.
 * @param {import('../common/url-state.js').UrlState} url
 * @param {Parts['search']} search
 * @param {boolean} isInControl
 */
function pressEscape(url, search, isInControl) {
	if (url.get('q'))
		search.searchFor('');
	else if (!isInControl)
		url.set({ zoom: '' });
	if (isInControl)
		focusPanel();
}

/**
 * @param {string} key
 * @param {Parts} parts
 * @returns {boolean} whether it is one of ours
 */
function pressLetter(key, { graph, search, actions }) {
	const { current, picked } = graph.view, verb = VERB_KEYS[key.toLowerCase()];

	// The keys act on the frame or the row that the keyboard is on.
	if ((verb || key in PANEL_KEYS) && document.activeElement?.matches('#rows tr'))
		/** @type {HTMLElement} */ (document.activeElement).click();

	const label = [graph.labelAtCursor(), graph.view.picked, key === 'g' ? picked : current].find(id => id >= 0) ?? -1;
	if (verb) {
		actions.transform(verb, label, key !== key.toLowerCase());
	} else if (key in PANEL_KEYS) {
		actions.showPanel(PANEL_KEYS[key], label);
		focusPanel();
	} else if (key in BUTTON_KEYS) {
		byId(BUTTON_KEYS[key]).click();
	} else if (key === 'n' || key === 'N') {
		search.step(key === 'n' ? 1 : -1);
	} else if (key === 't') {
		byId('track-scroller').focus();
	} else if (key === 'l') {
		/** @type {HTMLElement | null} */ (document.querySelector('#rows [tabindex="0"]'))?.focus();
	} else {
		return false;
	}
	return true;
}

/**
 * @param {import('../common/url-state.js').UrlState} url
 * @param {Parts} parts
 */
export function listenToKeys(url, parts) {
	const dialog = /** @type {HTMLDialogElement} */ (byId('keys'));

	byId('help').onclick = () => dialog.showModal();
	byId('close-keys').onclick = () => dialog.close();
	document.onkeydown = event => {
		const target = /** @type {HTMLElement} */ (event.target), isInControl = target.matches('input, select');

		if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented || dialog.open)
			return;
		if (event.key === 'Escape')
			pressEscape(url, parts.search, isInControl);
		else if (event.key === '/' && target !== parts.search.input)
			parts.search.input.focus();
		else if (event.key.startsWith('Arrow') && target === document.body ||
			event.key === 'ArrowDown' && target === parts.search.input)
			focusPanel();
		else if (isInControl || !pressLetter(event.key, parts))
			return;
		event.preventDefault();
	};
}
