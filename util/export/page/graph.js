// SPDX-License-Identifier: GPL-2.0-or-later
// Draws a tree. The canvas is only as tall as its window, and scrolling redraws it.

const ROW = 20, NARROWEST = 1.5, PADDING = 4;
const ROOT_LABEL = { name: 'all', binary: '', kind: 'thread' };

// Hue, how far names spread it, saturation, and lightness on a light and on a dark page.
const TINTS = {
	'user': [12, 26, 88, 69, 37],
	'inlined': [12, 26, 88, 84, 25],
	'kernel': [200, 18, 68, 75, 38],
	'JIT': [100, 45, 45, 70, 32],
	'no symbol': [35, 0, 10, 80, 30],
	'thread': [218, 0, 16, 82, 32],
	'state': [266, 0, 50, 82, 36],
	'grew': [4, 0, 88, 64, 46],
	'shrank': [214, 0, 88, 64, 46],
	'match': [283, 0, 90, 76, 50],
	'quiet': [220, 0, 8, 91, 21],
};

function hashName(name) {
	let hash = 0;
	for (let i = 0; i < name.length; i++)
		hash = Math.imul(hash ^ name.charCodeAt(i), 0x9e3779b1);
	return (hash >>> 8) / 2 ** 24;
}

class Graph {
	constructor(canvas, scroller) {
		Object.assign(this, { canvas, scroller, rows: [], found: null, hovered: null, dark: false });
		scroller.addEventListener('scroll', () => this.draw());
		new ResizeObserver(() => this.tree && this.layOut()).observe(scroller);
	}

	show(tree, focus) {
		Object.assign(this, { tree, focus, hovered: null });
		this.layOut();

		const top = focus.level * ROW - this.scroller.scrollTop;
		if (top < 0 || top > this.scroller.clientHeight / 2)
			this.scroller.scrollTop = (focus.level - 3) * ROW;
	}

	labelOf(node) {
		return this.tree.profile.labels[node.label] ?? ROOT_LABEL;
	}

	// A box has a node, or a crowd of neighbours that are each too narrow to draw.
	layOut() {
		const { tree, focus } = this, width = this.scroller.clientWidth;
		
		this.scale = width / (tree.size(focus) || 1);
		this.rows = [];
		this.greatestChange = 0;
		for (let node = focus; node; node = node.parent)
			this.rows[node.level] = [{ node, x: 0, width }];
		for (let row = this.rows.at(-1); row.length; this.rows.push(row))
			row = row.flatMap(box => box.node ? this.boxesUnder(box) : []);
		this.canvas.parentNode.style.height = `${this.rows.length * ROW}px`;
		this.draw();
	}

	boxesUnder({ node: parent, x }) {
		const boxes = [];

		this.greatestChange = Math.max(this.greatestChange, Math.abs(this.tree.change(parent.periods)));
		for (const node of this.tree.children(parent)) {
			const width = this.tree.size(node) * this.scale, last = boxes.at(-1);
			if (width >= NARROWEST) {
				boxes.push({ node, x, width });
			} else if (last?.crowd) {
				last.crowd.push(node);
				last.width += width;
			} else {
				boxes.push({ crowd: [node], x, width });
			}
			x += width;
		}
		return boxes;
	}

	tint(name, variety = 0.5, strength = 1) {
		const column = this.dark ? 4 : 3, [hue, spread, saturation] = TINTS[name];
		const lightness = TINTS.quiet[column] + (TINTS[name][column] - TINTS.quiet[column]) * strength;
		const vividness = this.dark ? 0.8 * strength : Math.sqrt(strength);
		return `hsl(${hue + spread * variety} ${saturation * vividness}% ${lightness}%)`;
	}

	fillOf(node) {
		const { tree, found } = this;

		if (found?.matches[node.label])
			return this.tint('match');

		const label = this.labelOf(node), strength = found ? 0.3 : 1;
		if (!tree.profile.compares)
			return this.tint(label.kind, label.variety ??= hashName(label.name), strength);

		const change = tree.change(node.periods), degree = Math.abs(change) / Math.max(this.greatestChange, 0.01);
		return this.tint(change > 0 ? 'grew' : 'shrank', 0, strength * Math.min(degree, 1) ** 0.7);
	}

	draw() {
		const { canvas, scroller } = this, { clientWidth: width, clientHeight: height, scrollTop } = scroller;
		const style = getComputedStyle(canvas), pen = canvas.getContext('2d');

		canvas.width = width * devicePixelRatio;
		canvas.height = height * devicePixelRatio;
		Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
		pen.scale(devicePixelRatio, devicePixelRatio);
		pen.font = `${style.fontSize} ${style.fontFamily}`;
		pen.textBaseline = 'middle';
		pen.strokeStyle = style.color;

		const letter = pen.measureText('m').width, end = Math.min(this.rows.length, (scrollTop + height) / ROW);
		for (let level = Math.max(0, Math.floor(scrollTop / ROW)); level < end; level++) {
			pen.globalAlpha = level < this.focus.level ? 0.55 : 1;
			for (const box of this.rows[level])
				this.drawBox(pen, box, level * ROW - scrollTop, letter);
		}
	}

	// A search colours as much of a crowd as its matches take up.
	drawCrowd(pen, box, x, y, width) {
		pen.fillStyle = this.tint('quiet');
		pen.fillRect(x, y, width, ROW - 1);
		if (!this.found)
			return;
		if (box.found !== this.found) {
			box.found = this.found;
			box.matched = box.crowd.reduce((sum, node) => sum + this.tree.matchedSize(node, this.found), 0);
		}
		pen.fillStyle = this.tint('match');
		pen.fillRect(x, y, box.matched && Math.max(box.matched * this.scale, 1), ROW - 1);
	}

	drawBox(pen, box, y, letter) {
		const snap = x => Math.round(x * devicePixelRatio) / devicePixelRatio;
		const x = snap(box.x), width = Math.max(snap(box.x + box.width) - x - (box.node ? 1 : 0), 0.5);
		const room = Math.floor((width - 2 * PADDING) / letter);

		if (box.crowd) {
			this.drawCrowd(pen, box, x, y, width);
		} else {
			pen.fillStyle = this.fillOf(box.node);
			pen.fillRect(x, y, width, ROW - 1);
		}
		if (box.node === this.hovered)
			pen.strokeRect(x + 0.5, y + 0.5, width - 1, ROW - 2);
		if (room < (box.crowd ? 20 : 3))
			return;

		const name = box.crowd ? `${box.crowd.length} narrow frames` : this.labelOf(box.node).name;
		pen.fillStyle = pen.strokeStyle;
		pen.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + PADDING, y + ROW / 2,
			width - PADDING);
	}

	nodeAt({ offsetX: x, offsetY: y }) {
		const row = this.rows[Math.floor((y + this.scroller.scrollTop) / ROW)];
		const box = row?.find(box => x >= box.x && x < box.x + box.width);
		let edge = box?.x;

		return box?.node ?? box?.crowd.find(node => (edge += this.tree.size(node) * this.scale) > x) ?? null;
	}
}
