// SPDX-License-Identifier: GPL-2.0-or-later
// The top of the page: what was run, where and how, and what is missing from the figures.

import { byId, element } from '../common/dom.js';
import { counted, duration } from '../common/format.js';
import { shorten } from '../common/names.js';

const NAMES_IN_TITLE = 3;
const TITLE_ROOM = 48;

/** @param {string} word */
const shellWord = word => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {import('./model.js').Run} run */
export function showFacts({ head, rows }) {
	const names = [...new Set(rows.map(row => row.name))], noun = head.is_span ? 'span' : 'call';
	const subject = names.length > NAMES_IN_TITLE ?
		counted(names.length, 'function') : names.map(name => shorten(name, TITLE_ROOM)).join(', ');
	/** @param {'calls' | 'unfinished' | 'untimed'} key */
	const sum = key => rows.reduce((total, row) => total + row[key], 0);
	const notes = [...head.notes];

	if (sum('unfinished'))
		notes.push(`${counted(sum('unfinished'), noun)} did not end during the run, and only Unfinished counts them.`);
	if (head.status)
		notes.push(`The command ended with status ${head.status}.`);
	document.title = byId('title').textContent = `Latency of ${subject}`;
	byId('summary').textContent = [
		`${counted(sum('calls'), noun)} in ${duration(head.results.end_ns)}`,
		head.results.method === 'bpf' ? 'timed with BPF' : 'timed from probe records',
		`${head.host}, Linux ${head.kernel}`,
		`${new Date(head.started * 1000).toISOString().slice(0, 19).replace('T', ' ')} UTC`,
	].join(' · ');
	byId('command').textContent = ['kperf', ...head.command.slice(1)].map(shellWord).join(' ');
	byId('notes').append(...notes.map(note => element('li', {}, note)));
	byId('notes').hidden = !notes.length;
}
