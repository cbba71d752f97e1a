// SPDX-License-Identifier: GPL-2.0-or-later
// What of an old profile is the same as in a new one, though the program was renamed or rebuilt.

/** @typedef {import('./data.js').Binary} Binary */

const COMM_LENGTH = 15;

/**
 * @param {Binary[]} binaries
 * @returns {Map<string, string>} the new name of each old binary that has another
 */
function findRenames(binaries) {
	const names = [0, 1].map(side => new Set(binaries.filter(each => each.side === side).map(each => each.name)));
	const [gone, come] = [0, 1].map(side =>
		new Set(binaries.filter(each => each.side === side && !names[1 - side].has(each.name))));
	const renames = new Map();
	/** @param {(binary: Binary) => string | false} keyOf */
	const pairBy = keyOf => {
		const hottest = new Map([...come].reverse().map(binary => [keyOf(binary), binary]));

		for (const old of gone) {
			const like = keyOf(old) && hottest.get(keyOf(old));

			if (like && come.delete(like) && gone.delete(old))
				renames.set(old.name, like.name);
		}
	};

	pairBy(binary => binary.stableName);
	pairBy(binary => binary.kind === 'program' && 'program');
	return renames;
}

/**
 * Gives the old side's binaries and threads, and the labels of both, the names that they are matched by.
 * @param {import('./data.js').Head} head
 * @returns {string[]} a note on each rename
 */
export function matchNames({ binaries, labels, sides }) {
	for (const binary of binaries)
		if (binary.kind === 'JIT')
			binary.name = '[JIT]';

	const renames = findRenames(binaries), newThreads = new Set(sides[1].threads.map(thread => thread.name));
	const comms = new Map([...renames].map(([old, now]) => [old.slice(0, COMM_LENGTH), now.slice(0, COMM_LENGTH)]));
	/** @param {string} name */
	const threadName = name => !newThreads.has(name) && comms.get(name) || name;

	for (const binary of binaries)
		binary.name = renames.get(binary.name) ?? binary.name;
	for (const thread of sides[0].threads)
		thread.name = threadName(thread.name);
	for (const label of labels) {
		const [name, kind, binary] = label;

		if (kind === 'unnamed')
			label[3] = binaries[binary].name.replace(/^[^[].*/, '[$&]');
		else if (kind === 'thread' || kind === 'state')
			label[3] = threadName(name);
	}
	return [...renames].map(([old, now]) => `${old} is compared with ${now}, and shown by that name.`);
}
