// SPDX-License-Identifier: GPL-2.0-or-later
// The slow calls as dots, by the time of their end and the logarithm of their duration.
// A click picks a call, and a drag a range of time.

import { byId, element, showTip, startDrawing } from '../common/dom.js';
import { duration } from '../common/format.js';
import { themeColour } from '../common/theme.js';
import { labelOf, threadOf } from './model.js';

const PLOT_MARGIN = { left: 58, right: 18, top: 12, bottom: 24 };
const TICK_SPACING = 70;
const DOT_REACH = 8;
const SHORTEST_DRAG = 4;

/**
 * The least of 1, 2, 5, 10, 20 and so on that is at least this.
 * @param {number} value
 */
function roundUp(value) {
	const power = 10 ** Math.floor(Math.log10(value));

	return power * ([1, 2, 5].find(factor => factor * power >= value) ?? 10);
}

export class TimeAxis {
	/**
	 * @param {import('./model.js').Run} run
	 * @param {import('../common/url-state.js').UrlState} state
	 */
	constructor({ calls }, state) {
		const longest = Math.max(calls[0].duration_ns, 1), shortest = Math.max(calls[calls.length - 1].duration_ns, 1);

		this.state = state;
		this.canvas = /** @type {HTMLCanvasElement} */ (byId('axis'));
		this.length = Math.max(...calls.map(call => call.offset), 1e-6);
		this.lowestPower = Math.floor(Math.log10(shortest));
		this.highestPower = Math.floor(Math.log10(longest)) + 1;
		this.width = this.height = 0;
		/** @type {import('./model.js').View | undefined} */
		this.view = undefined;
		/** @type {number | undefined} */
		this.dragStart = undefined;
		this.canvas.onpointerdown = event => this.press(event);
		this.canvas.onpointermove = event => this.move(event);
		this.canvas.onpointerup = event => this.release(event);
		this.canvas.onpointerleave = this.canvas.onpointercancel = () => {
			this.dragStart = undefined;
			showTip([]);
			this.draw();
		};
	}

	/** @param {number} offset */
	xOf(offset) {
		return PLOT_MARGIN.left + Math.max(0, Math.min(offset / this.length, 1)) * this.width;
	}

	/** @param {number} x */
	offsetAt(x) {
		return Math.max(0, (x - PLOT_MARGIN.left) / this.width * this.length);
	}

	/** @param {number} nanoseconds */
	yOf(nanoseconds) {
		const share = (this.highestPower - Math.log10(nanoseconds || 1)) / (this.highestPower - this.lowestPower);

		return PLOT_MARGIN.top + share * this.height;
	}

	/** @param {PointerEvent} event */
	callAt({ offsetX, offsetY }) {
		let nearest, reach = DOT_REACH;

		for (const call of this.view?.callsAtAnyTime ?? []) {
			const distance = Math.hypot(this.xOf(call.offset) - offsetX, this.yOf(call.duration_ns) - offsetY);

			if (distance < reach)
				[nearest, reach] = [call, distance];
		}
		return nearest;
	}

	/**
	 * @param {PointerEvent} event
	 * @returns {number[] | undefined} the range that is being dragged over
	 */
	dragged({ offsetX }) {
		if (this.dragStart === undefined || Math.abs(offsetX - this.dragStart) < SHORTEST_DRAG)
			return undefined;
		return [this.dragStart, offsetX].map(x => this.offsetAt(x)).sort((a, b) => a - b);
	}

	/** @param {PointerEvent} event */
	press(event) {
		if (event.button)
			return;
		this.dragStart = event.offsetX;
		this.canvas.setPointerCapture(event.pointerId);
	}

	/** @param {PointerEvent} event */
	move(event) {
		const range = this.dragged(event), call = range ? undefined : this.callAt(event);

		if (range)
			this.draw(range);
		showTip(call ? [
			element('b', {}, labelOf(call)),
			element('span', {}, duration(call.duration_ns)),
			element('small', {}, `${threadOf(call)} · ${call.seconds}`),
		] : [], event.clientX, event.clientY);
	}

	/** @param {PointerEvent} event */
	release(event) {
		if (this.dragStart === undefined)
			return;

		const range = this.dragged(event), call = this.callAt(event);
		const decimals = Math.max(0, Math.ceil(Math.log10(this.width / this.length)));

		this.dragStart = undefined;
		if (range)
			this.state.set({ from: range[0].toFixed(decimals), to: range[1].toFixed(decimals) });
		else
			this.state.set(call ? { call: `${call.id}` } : { from: '', to: '' });
		this.draw();
	}

	/** @param {import('./model.js').View} view */
	show(view) {
		this.view = view;
		this.draw();
	}

	/** @param {CanvasRenderingContext2D} pen */
	drawScales(pen) {
		const step = roundUp(this.length * TICK_SPACING / this.width);
		const decimals = Math.max(0, -Math.floor(Math.log10(step)));

		pen.strokeStyle = themeColour('line');
		pen.textAlign = 'right';
		for (let power = this.lowestPower; power <= this.highestPower; power++) {
			const y = Math.round(this.yOf(10 ** power)) + 0.5;

			pen.fillText(duration(10 ** power).replace(/\.0+ /, ' '), PLOT_MARGIN.left - 8, y);
			pen.moveTo(PLOT_MARGIN.left, y);
			pen.lineTo(PLOT_MARGIN.left + this.width, y);
		}
		pen.textAlign = 'center';
		for (let tick = 0; tick * step <= this.length; tick++) {
			const x = Math.round(this.xOf(tick * step)) + 0.5, bottom = PLOT_MARGIN.top + this.height;

			pen.fillText(`${(tick * step).toFixed(decimals)} s`, x, bottom + 14);
			pen.moveTo(x, PLOT_MARGIN.top);
			pen.lineTo(x, bottom + 4);
		}
		pen.stroke();
	}

	/**
	 * @param {CanvasRenderingContext2D} pen
	 * @param {import('./model.js').Call} call
	 * @param {number} radius
	 */
	drawDot(pen, call, radius) {
		pen.beginPath();
		pen.arc(this.xOf(call.offset), this.yOf(call.duration_ns), radius, 0, 2 * Math.PI);
		pen.fill();
	}

	/** @param {number[]} [range] in place of the selected one */
	draw(range) {
		if (!this.view)
			return;

		const { clientWidth, clientHeight } = byId('axis-box'), { callsAtAnyTime, call: selected } = this.view;
		const pen = startDrawing(this.canvas, clientWidth, clientHeight);
		const [from, to] = range ?? [this.view.from, this.view.to];

		this.width = Math.max(clientWidth - PLOT_MARGIN.left - PLOT_MARGIN.right, 1);
		this.height = clientHeight - PLOT_MARGIN.top - PLOT_MARGIN.bottom;
		if (from <= to && (from > 0 || to < Infinity)) {
			pen.fillStyle = themeColour('selected');
			pen.fillRect(this.xOf(from), PLOT_MARGIN.top, this.xOf(to) - this.xOf(from), this.height);
		}
		pen.fillStyle = themeColour('faint');
		this.drawScales(pen);
		pen.fillStyle = themeColour('bar');
		for (const call of callsAtAnyTime) {
			pen.globalAlpha = from <= call.offset && call.offset <= to ? 0.85 : 0.25;
			this.drawDot(pen, call, callsAtAnyTime.length > 500 ? 2 : 3.5);
		}
		pen.globalAlpha = 1;
		pen.fillStyle = themeColour('accent');
		if (selected)
			this.drawDot(pen, selected, 5.5);
	}
}
