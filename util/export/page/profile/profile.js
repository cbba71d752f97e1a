// SPDX-License-Identifier: GPL-2.0-or-later
// The recorded data, before anything is chosen. Nothing changes it once it is read.

import { hintFinder, shorten } from '../common/names.js';
import { readStacks, splitOffLines } from './data.js';
import { matchNames } from './pairing.js';
import { Times } from './times.js';

/**
 * @typedef {object} Label
 * @property {string} name
 * @property {import('./data.js').LabelKind | 'merged'} kind
 * @property {import('./data.js').Binary} [binary]
 * @property {string} key for URLs; it stays the same when the page is made again
 * @property {number} shade from 0 to 1, to tell neighbours apart
 * @property {string} [copy] in a comparison, the name of the compiler's copy that it is
 *
 * @typedef {object} Series whose samples a stack counts
 * @property {number} side
 * @property {import('./data.js').SampledEvent} event
 * @property {import('./data.js').Thread} thread
 * @property {number} run among those of both sides
 * @property {number} site see Source, or 0
 * @property {number} period
 */

/** @type {Label} */
const ROOT_LABEL = { name: 'all', kind: 'thread', key: '', shade: 0 };

/** @param {string} text */
function hashText(text) {
	let hash = 0;

	for (let i = 0; i < text.length; i++) {
		hash = Math.imul(hash ^ text.charCodeAt(i), 0x9e3779b1);
		hash ^= hash >>> 15;
	}
	return hash >>> 1;
}

/**
 * The page picks events by name.
 * @param {import('./data.js').Side[]} sides
 */
function numberNamesakeEvents(sides) {
	/** @type {Map<string | null, number>} */
	const firsts = new Map();

	for (const event of sides.flatMap(side => side.events)) {
		if (!firsts.has(event.name))
			firsts.set(event.name, event.number);
		else if (event.name !== null && firsts.get(event.name) !== event.number)
			event.name += ` #${event.number + 1}`;
	}
}

export class Profile {
	/**
	 * @param {import('./data.js').Head} head
	 * @param {import('../common/unpack.js').Varints} varints
	 */
	constructor(head, varints) {
		this.sides = head.sides;
		this.compares = head.sides.length > 1;
		this.source = head.source;
		this.notes = [...head.notes, ...(this.compares ? matchNames(head) : []).map(note => [note])];
		numberNamesakeEvents(head.sides);

		/** @type {Label[]} */
		this.labels = [];
		/** @type {Map<string, number>} */
		this.byKey = new Map();
		/** @type {Map<number, number>} how many labels have had each hash */
		this.hashCounts = new Map();
		/** @type {((name: string) => string) | undefined} */
		this.findHint = undefined;
		for (const [name, kind, binary, stable = name] of head.labels)
			this.addLabel(stable, kind, head.binaries[binary]).copy = stable === name ? undefined : name;
		/** @type {Map<string, number>} by a binary's name, the label that stands for all of it */
		this.mergedLabels = new Map();
		for (const binary of head.binaries) {
			this.mergedLabels.set(binary.name, this.labels.length);
			this.addLabel(`${binary.name} (merged)`, 'merged', binary);
		}
		/** By label, the one that it is shown as. */
		this.shownAs = this.compares ? this.matchLabels() : Uint32Array.from(this.labels.keys());
		this.isCode = Uint8Array.from(this.labels, label => Number(Boolean(label.binary)));
		this.isInlined = Uint8Array.from(this.labels, label => Number(label.kind === 'inlined'));

		/** @type {number[]} the side of each */
		this.runs = [];
		this.series = this.readSeries(head.series, varints);

		const { stacks, seriesOf, weights } = readStacks(head, varints);
		this.stacks = stacks;
		/** With source, by frame: its index in the source's lines, or -1. */
		this.lineOf = splitOffLines(head, stacks.frames);
		this.seriesOf = seriesOf;
		this.weights = weights;
		this.sideOf = new Uint8Array(seriesOf.length);
		for (let s = 0; s < seriesOf.length; s++) {
			this.series[seriesOf[s]].period += weights.periods[s];
			this.sideOf[s] = this.series[seriesOf[s]].side;
		}
		this.times = head.timeline && new Times(head.timeline, varints);

		const sampled = new Set(this.series.map(series => series.event));
		const events = this.sides.flatMap(side => side.events).filter(each => sampled.has(each) || each.hiddenSamples);
		/** The names of the events that have samples. */
		this.events = [...new Set(events.flatMap(each => each.name ?? []))];
	}

	/**
	 * @param {string} name
	 * @param {Label['kind']} kind
	 * @param {import('./data.js').Binary} [binary]
	 */
	addLabel(name, kind, binary) {
		const hash = hashText(`${kind} ${binary?.name} ${name}`), earlier = this.hashCounts.get(hash) ?? 0;
		const key = hash.toString(36) + (earlier ? `-${earlier}` : '');
		/** @type {Label} */
		const label = { name, kind, binary, key, shade: hash % 256 / 256 };

		this.hashCounts.set(hash, earlier + 1);
		this.byKey.set(label.key, this.labels.push(label) - 1);
		return label;
	}

	// By name alone, so a function that moved to a library or was inlined is still the same.
	matchLabels() {
		/** @type {Map<string, number>} */
		const chosen = new Map();
		/** @param {Label} label */
		const nameOf = label => `${Boolean(label.binary)} ${label.name}`;
		/** @param {Label} label */
		const rank = label => 2 * Number(label.kind !== 'inlined') + (label.binary?.side ?? 0);

		this.labels.forEach((label, id) => {
			if (rank(label) >= rank(this.labels[chosen.get(nameOf(label)) ?? id]))
				chosen.set(nameOf(label), id);
		});
		return Uint32Array.from(this.labels, label => chosen.get(nameOf(label)) ?? 0);
	}

	/**
	 * @param {number} count
	 * @param {import('../common/unpack.js').Varints} varints
	 * @returns {Series[]}
	 */
	readSeries(count, varints) {
		/** @type {number[][]} */
		const runs = [[], []];

		return Array.from({ length: count }, () => {
			const side = varints.next(), { events, threads } = this.sides[side];
			const event = events[varints.next()], thread = threads[varints.next()];
			const run = runs[side][thread.run] ??= this.runs.push(side) - 1;

			return { side, event, thread, run, site: varints.next(), period: 0 };
		});
	}

	/** @param {number} id a label, or -1 for the root of a tree */
	label(id) {
		return this.labels[id] ?? ROOT_LABEL;
	}

	/**
	 * @param {number} id
	 * @param {number} room in letters
	 */
	shortName(id, room) {
		const { name } = this.label(id);

		return shorten(name, room, () => (this.findHint ??= hintFinder(this.labels.map(label => label.name)))(name));
	}

	/**
	 * A label's name, with the mark that the text report gives it.
	 * @param {number} id
	 */
	title(id) {
		const { name, kind } = this.label(id);

		return kind === 'inlined' && !this.compares ? `${name} (inlined)` : name;
	}
}
