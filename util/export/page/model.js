// SPDX-License-Identifier: GPL-2.0-or-later
// The profile and what is computed from it. Nothing here touches the page.

// enum label_kind in flame.h.
const KINDS = ['user', 'inlined', 'kernel', 'JIT', 'no symbol', 'thread', 'state'];

async function unpack(base64) {
	const text = atob(base64), bytes = new Uint8Array(text.length);
	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

// html.c describes the bytes. Stack s has the labels frames[starts[s]] to frames[starts[s + 1] - 1].
class Profile {
	constructor(bytes) {
		const end = bytes.indexOf(10);
		const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));

		this.sides = head.sides;
		this.compares = head.sides.length > 1;
		this.labels = head.labels.map(([name, binary, kind]) => ({ name, binary, kind: KINDS[kind] }));
		this.series = head.series.map(([side, event, thread]) => ({
			side, event: head.sides[side].events[event], thread: head.sides[side].threads[thread], period: 0,
		}));
		this.readStacks(bytes, end + 1, head.stacks, head.frames);
		this.groupFunctions();
	}

	readStacks(bytes, at, count, frameCount) {
		const next = () => {
			let value = bytes[at] & 127;
			for (let scale = 128; bytes[at++] > 127; scale *= 128)
				value += (bytes[at] & 127) * scale;
			return value;
		};
		const frames = this.frames = new (this.labels.length > 65536 ? Uint32Array : Uint16Array)(frameCount);
		const starts = this.starts = new Uint32Array(count + 1);

		this.seriesOf = new Uint32Array(count);
		this.samples = new Float64Array(count);
		this.periods = new Float64Array(count);
		for (let s = 0, end = 0; s < count; s++) {
			for (let i = 0, shared = next(); i < shared; i++)
				frames[end++] = frames[starts[s - 1] + i];
			for (let others = next(); others; others--)
				frames[end++] = next();
			starts[s + 1] = end;
			this.seriesOf[s] = next();
			this.samples[s] = next();
			this.periods[s] = next();
			this.series[this.seriesOf[s]].period += this.periods[s];
		}
	}

	// A function's inlined copies count towards it. Labels are sorted, so they are its neighbours.
	groupFunctions() {
		this.functionOf = new Uint32Array(this.labels.length);
		this.labels.forEach(({ name, binary }, id) => {
			const last = this.labels[id - 1];
			this.functionOf[id] = last?.name === name && last.binary === binary ? this.functionOf[id - 1] : id;
		});
	}
}

// The stacks of the wanted series, as a tree that is built only as far as it is looked at. A node is
// a range of this.order. Its periods and samples are pairs, with a member for each side. So is `hidden`,
// the period that a filter hid, which still counts towards what shares are of.
class Tree {
	constructor(profile, isWanted, inverted, hidden) {
		const wanted = profile.series.map(isWanted), { seriesOf } = profile;
		const order = new Uint32Array(seriesOf.length), sideOf = new Uint8Array(seriesOf.length);
		let count = 0;

		for (let s = 0; s < seriesOf.length; s++) {
			sideOf[s] = profile.series[seriesOf[s]].side;
			if (wanted[seriesOf[s]])
				order[count++] = s;
		}
		Object.assign(this, { profile, inverted, hidden, order, sideOf });
		this.keys = new Uint32Array(count);
		this.slots = new Uint32Array(profile.labels.length + 1);
		this.root = this.node(null, -1, 0, count);
	}

	node(parent, label, from, to) {
		const { order, sideOf, profile } = this, periods = [0, 0], samples = [0, 0];

		for (let i = from; i < to; i++) {
			periods[sideOf[order[i]]] += profile.periods[order[i]];
			samples[sideOf[order[i]]] += profile.samples[order[i]];
		}
		return { parent, label, from, to, periods, samples, level: parent ? parent.level + 1 : 0, children: null };
	}

	share(periods, side) {
		return periods[side] / (this.root.periods[side] + (this.hidden[side] ?? 0) || 1);
	}

	// With two sides, a frame is as wide as both its shares, so that one which vanished is still seen.
	size(node) {
		return this.share(node.periods, 0) + this.share(node.periods, 1);
	}

	change(periods) {
		return this.share(periods, 1) - this.share(periods, 0);
	}

	children(node) {
		return node.children ??= this.split(node);
	}

	// A counting sort of the node's stacks by their next label. Those that end here go last.
	split(node) {
		const { order, keys, slots, inverted } = this, { frames, starts } = this.profile;
		const { from, to, level } = node, none = slots.length - 1, met = [];

		for (let i = from; i < to; i++) {
			const first = starts[order[i]], end = starts[order[i] + 1];
			keys[i] = first + level >= end ? none : frames[inverted ? end - 1 - level : first + level];
			if (!slots[keys[i]]++)
				met.push(keys[i]);
		}
		met.sort((a, b) => a - b);

		let next = from;
		for (const key of met)
			[slots[key], next] = [next, next + slots[key]];
		const unsorted = order.slice(from, to);
		for (let i = from; i < to; i++)
			order[slots[keys[i]]++] = unsorted[i - from];

		const children = [];
		next = from;
		for (const key of met) {
			if (key !== none)
				children.push(this.node(node, key, next, slots[key]));
			next = slots[key];
			slots[key] = 0;
		}
		return inverted ? children.sort((a, b) => this.size(b) - this.size(a)) : children;
	}

	// The periods of the stacks that hold a matching label, and for each stack its deepest such level.
	search(matches) {
		const { order, sideOf, inverted } = this, { frames, starts } = this.profile;
		const periods = [0, 0], deepest = new Uint32Array(sideOf.length);

		for (let i = 0; i < this.root.to; i++) {
			const s = order[i], first = starts[s], end = starts[s + 1];
			let level = end - first;
			while (level && !matches[frames[inverted ? end - level : first + level - 1]])
				level--;
			deepest[s] = level;
			if (level)
				periods[sideOf[s]] += this.profile.periods[s];
		}
		return { matches, periods, deepest };
	}

	// The size of those stacks of a node that have a match in it or beyond it.
	matchedSize(node, { deepest }) {
		const { order, sideOf, profile } = this, periods = [0, 0];

		for (let i = node.from; i < node.to; i++)
			if (deepest[order[i]] >= node.level)
				periods[sideOf[order[i]]] += profile.periods[order[i]];
		return this.size({ periods });
	}

	// The functions on a node's stacks. A recursive one counts once for each stack.
	functions(node) {
		const { frames, starts, periods, functionOf, labels } = this.profile;
		const self = new Float64Array(2 * labels.length), total = new Float64Array(2 * labels.length);
		const lastStack = new Int32Array(labels.length).fill(-1);

		for (let i = node.from; i < node.to; i++) {
			const s = this.order[i], side = this.sideOf[s], end = starts[s + 1];
			self[2 * functionOf[frames[end - 1]] + side] += periods[s];
			for (let at = starts[s] + 1; at < end; at++) {
				const id = functionOf[frames[at]];
				if (lastStack[id] !== s)
					total[2 * id + side] += periods[s];
				lastStack[id] = s;
			}
		}
		return labels.flatMap((label, id) => lastStack[id] < 0 ? [] : {
			id, label, self: [self[2 * id], self[2 * id + 1]], total: [total[2 * id], total[2 * id + 1]],
		});
	}
}
