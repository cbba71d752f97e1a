// SPDX-License-Identifier: GPL-2.0-or-later
// All that is known of one slow call, with nothing cut short.

import { byId, element } from '../common/dom.js';
import { duration } from '../common/format.js';
import { pairsOf, threadOf } from './model.js';

/**
 * @param {string} title
 * @param {string[]} lines
 */
function titledList(title, lines) {
	const items = lines.map(line => element('li', {}, line));

	return items.length ? [element('h2', {}, title), element('ul', {}, ...items)] : [];
}

/** @param {import('./model.js').Call | undefined} call */
export function showCallDetails(call) {
	if (!call) {
		byId('details').replaceChildren(element('p', { className: 'faint' }, 'Select a call to see it in full.'));
		return;
	}
	byId('details').replaceChildren(
		element('b', {}, call.name),
		element('p', {}, `${duration(call.duration_ns)}, until ${call.seconds}`),
		element('p', {}, `${threadOf(call)}, of process ${call.pid}`),
		...titledList('Counted under', pairsOf(call.by)),
		...titledList('Arguments', pairsOf(call.arguments)),
		...titledList('Result', pairsOf(call.results)),
		...titledList('Stack', call.stack ?? []));
}
