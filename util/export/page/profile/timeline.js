// SPDX-License-Identifier: GPL-2.0-or-later
// The timeline: a track for each thread. Dragging, or the arrows with Shift, chooses a range of time.

import { byId, showTip, startDrawing } from '../common/dom.js';
import { counted } from '../common/format.js';
import { shorten } from '../common/names.js';
import { themeColour } from '../common/theme.js';
import { legendEntry } from './colours.js';
import { threadTest } from './selection.js';
import { AXIS, COLUMN, TRACK, paintAxis, paintTrack, roundStep, tallestColumn } from './timeline-painter.js';
import { describeMoment, nearestMarker } from './timeline-tips.js';
import { STATES, rangeText } from './times.js';
import { classifyStacks, listTracks, sumColumns } from './tracks.js';
import { memo } from './view.js';

/** @typedef {import('./times.js').TimeRange} TimeRange */

// Half a track shows that there are more.
const TRACKS_IN_VIEW = 5.5, LEAST_DRAG = 3, CURSOR_STEPS = 50;

export class Timeline {
	/**
	 * @param {import('../common/url-state.js').UrlState} url
	 * @param {import('./view.js').View} view
	 * @param {import('./times.js').Times} times
	 */
	constructor(url, view, times) {
		this.url = url;
		this.view = view;
		this.times = times;
		this.canvas = /** @type {HTMLCanvasElement} */ (byId('tracks'));
		this.scroller = byId('track-scroller');
		this.kept = { tracks: memo(), classes: memo(), columns: memo(), tallest: memo() };
		/** Where the pointer or the keyboard is. While a range is being chosen, it reaches from the anchor to there. */
		this.cursor = { row: 0, time: 0, anchor: NaN, isShown: false };
		this.scroller.style.height = `${AXIS + Math.min(this.tracks.length, TRACKS_IN_VIEW) * TRACK + 2}px`;
		this.listen();
	}

	get tracks() {
		const { profile, selection: { choice } } = this.view;

		return this.kept.tracks([choice.event], () => listTracks(profile, this.times, choice.event));
	}

	/** @returns {TimeRange} what the axis spans */
	get window() {
		return this.times.parseRange(this.url.get('window')) ?? [0, this.times.head.length];
	}

	/** The widths of the names and of the tracks. */
	get widths() {
		const names = Math.round(Math.min(170, this.scroller.clientWidth * 0.28));

		return [names, Math.max(Math.floor((this.scroller.clientWidth - names) / COLUMN), 1) * COLUMN];
	}

	get timePerPixel() {
		return (this.window[1] - this.window[0]) / this.widths[1];
	}

	/** @param {number} time */
	xOf(time) {
		return this.widths[0] + (time - this.window[0]) / this.timePerPixel;
	}

	/**
	 * At a round time, or at an end of the axis.
	 * @param {number} time
	 * @param {number} step
	 */
	putCursor(time, step) {
		const [from, to] = this.window;

		this.cursor.time = Math.max(from, Math.min(time >= to ? to : Math.round(time / step) * step, to));
	}

	listen() {
		const { canvas, scroller, url, cursor } = this;
		/** @param {PointerEvent} event */
		const follow = ({ offsetX, offsetY }) => {
			const row = Math.floor((Math.max(offsetY, AXIS) - AXIS + scroller.scrollTop) / TRACK);
			const time = this.window[0] + (offsetX - this.widths[0]) * this.timePerPixel;

			cursor.row = Math.min(row, this.tracks.length - 1);
			this.putCursor(time, roundStep(this.timePerPixel / 2));
		};

		scroller.onscroll = () => this.draw();
		new ResizeObserver(() => this.draw()).observe(scroller);
		canvas.onpointerdown = event => {
			follow(event);
			if (event.button || event.offsetX < this.widths[0])
				return;
			cursor.anchor = cursor.time;
			canvas.setPointerCapture(event.pointerId);
		};
		canvas.onpointermove = event => {
			follow(event);
			canvas.style.cursor = event.offsetX < this.widths[0] ? 'pointer' : 'col-resize';
			showTip(this.describeCursor(), event.clientX, event.clientY);
			if (!isNaN(cursor.anchor))
				this.draw();
		};
		canvas.onpointerup = event => {
			follow(event);
			if (!isNaN(cursor.anchor))
				this.chooseRange(LEAST_DRAG * this.timePerPixel);
			else if (!event.button && event.offsetY > AXIS)
				this.chooseThread();
		};
		canvas.onpointerleave = () => showTip([]);
		canvas.onpointercancel = scroller.onblur = () => {
			Object.assign(cursor, { anchor: NaN, isShown: false });
			showTip([]);
			this.draw();
		};
		scroller.onkeydown = event => this.pressKey(event);
		byId('zoom-time').onclick = () => url.set({ window: this.zoomsOut() ? '' : url.get('time') });
	}

	zoomsOut() {
		return !this.view.selection.choice.range || this.url.get('window') === this.url.get('time');
	}

	/** @param {number} shortest a range that is no longer clears the filter */
	chooseRange(shortest) {
		const { anchor, time } = this.cursor;
		/** @type {TimeRange} */
		const range = [Math.min(anchor, time), Math.max(anchor, time)];

		this.cursor.anchor = NaN;
		this.url.set({ time: range[1] - range[0] > shortest ? rangeText(range) : '' });
		this.draw();
	}

	chooseThread() {
		const { id, tid } = this.tracks[this.cursor.row], thread = `tid:${tid}`;

		this.url.set({ thread: id < 0 || this.url.get('thread') === thread ? '' : thread });
	}

	describeCursor() {
		const { row, time } = this.cursor, track = this.tracks[row];

		return track ? describeMoment(this.view.profile, this.times, track, time, 4 * this.timePerPixel) : [];
	}

	/** @param {KeyboardEvent} event */
	pressKey(event) {
		const { cursor, scroller } = this, { key } = event, [from, to] = this.window, start = cursor.time;
		const step = roundStep((to - from) / CURSOR_STEPS / 2);
		/** @type {Record<string, number>} */
		const times = { ArrowLeft: start - step, ArrowRight: start + step, Home: from, End: to };

		if (event.altKey || event.ctrlKey || event.metaKey || !this.tracks.length)
			return;
		if (key in times) {
			this.putCursor(times[key], step);
			cursor.anchor = !event.shiftKey ? NaN : isNaN(cursor.anchor) ? start : cursor.anchor;
		} else if (key === 'ArrowUp' || key === 'ArrowDown') {
			cursor.row = Math.max(0, Math.min(cursor.row + (key === 'ArrowUp' ? -1 : 1), this.tracks.length - 1));
		} else if (key === '[' || key === ']') {
			const next = nearestMarker(this.times, this.tracks[cursor.row], start,
				key === '[' ? [from, start] : [start + 1, to]);

			cursor.time = this.times.markers.times[next] ?? start;
		} else if (key === 'Enter') {
			this.chooseRange(0);
		} else if (key === ' ') {
			this.chooseThread();
		} else {
			return;
		}
		event.preventDefault();
		cursor.isShown = true;
		scroller.scrollTop = Math.min(cursor.row * TRACK,
			Math.max(scroller.scrollTop, AXIS + (cursor.row + 1) * TRACK - scroller.clientHeight));
		this.draw();

		const { left, top } = this.canvas.getBoundingClientRect(), lines = this.describeCursor();
		showTip(lines, left + this.xOf(cursor.time), top + AXIS + cursor.row * TRACK - scroller.scrollTop + 10);
		byId('spoken').textContent = lines.map(line => line.textContent).join('. ');
	}

	/** @param {import('./view.js').View} view */
	render(view) {
		const { spans, markers } = this.times;

		this.view = view;
		byId('timeline').hidden = Boolean(this.url.get('timeline'));
		byId('track-count').textContent = `Timeline of ${counted(this.tracks.length - 1 || 1, 'thread')}`;
		this.cursor.row = Math.max(Math.min(this.cursor.row, this.tracks.length - 1), 0);
		byId('zoom-time').hidden = !view.selection.choice.range && !this.url.get('window');
		byId('zoom-time').textContent = this.zoomsOut() ? 'Show all time' : 'Zoom to range';
		byId('time-legend').replaceChildren(
			...STATES.filter((_, state) => spans.states.includes(state)).map(state => legendEntry(state)),
			...markers.times.length ? [legendEntry('hit', themeColour('accent'))] : []);
		this.draw();
	}

	draw() {
		if (byId('timeline').hidden)
			return;

		const { scroller, kept, tracks, cursor, window: range } = this, { selection } = this.view;
		const { clientWidth, clientHeight, scrollTop } = scroller, [names, width] = this.widths;
		const first = Math.max(Math.floor(scrollTop / TRACK), 0);
		const end = Math.ceil((scrollTop + clientHeight) / TRACK);
		const classes = kept.classes([selection.stacks, selection.choice.event], () => classifyStacks(selection));
		const isClock = Boolean(selection.events[0]?.clock);
		const columns = kept.columns([classes, first, end, width, ...range], () =>
			sumColumns(this.times, classes, tracks.slice(first, end), range, width / COLUMN, isClock));
		// The threads share a scale, which only grows while they are scrolled.
		const scale = kept.tallest([classes, width, ...range], () => ({ tallest: 0 }));
		const pen = startDrawing(this.canvas, clientWidth, clientHeight);
		const isChosen = threadTest(selection.choice.thread);
		const room = Math.floor((names - 14) / pen.measureText('m').width);

		byId('track-extent').style.height = `${AXIS + tracks.length * TRACK}px`;
		columns.forEach(({ activity }, i) => {
			scale.tallest = Math.max(scale.tallest, tracks[first + i].id < 0 ? 0 : tallestColumn(activity));
		});
		columns.forEach((own, i) => {
			const track = tracks[first + i], top = AXIS + (first + i) * TRACK - scrollTop;
			const tid = track.id < 0 || room < 16 ? '' : ` ${track.tid}`;

			pen.globalAlpha = track.id < 0 || isChosen(track) ? 1 : 0.35;
			paintTrack(pen, own, track.id < 0 ? tallestColumn(own.activity) : scale.tallest, names, top);
			pen.fillStyle = themeColour(cursor.isShown && cursor.row === first + i ? 'accent' : 'text');
			pen.fillText(shorten(track.name, room - tid.length) + tid, 8, top + TRACK / 2, names - 10);
			pen.fillStyle = themeColour('line');
			pen.fillRect(0, top, clientWidth, 0.5);
		});
		pen.globalAlpha = 1;
		paintAxis(pen, range, names, width);
		this.drawRange(pen, clientHeight);
	}

	/**
	 * Veils what lies outside the range.
	 * @param {CanvasRenderingContext2D} pen
	 * @param {number} height
	 */
	drawRange(pen, height) {
		const { anchor, time, isShown } = this.cursor, [names, width] = this.widths;
		const range = isNaN(anchor) ? this.view.selection.choice.range : [anchor, time].sort((a, b) => a - b);
		const edges = (range ?? []).map(edge => Math.max(names, Math.min(this.xOf(edge), names + width)));

		if (range) {
			Object.assign(pen, { fillStyle: themeColour('panel'), globalAlpha: 0.68 });
			pen.fillRect(names, AXIS, edges[0] - names, height);
			pen.fillRect(edges[1], AXIS, names + width - edges[1], height);
		}
		Object.assign(pen, { fillStyle: themeColour('accent'), globalAlpha: 1 });
		for (const x of isShown ? [...edges, this.xOf(time)] : edges)
			pen.fillRect(Math.round(x) - 1, 0, 2, height);
	}
}
