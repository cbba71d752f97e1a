// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the timeline's axis and tracks.

import { themeColour } from '../common/theme.js';
import { tint } from './colours.js';
import { STATES, secondsText } from './times.js';
import { CODE_KINDS } from './tracks.js';

export const AXIS = 18, TRACK = 26, COLUMN = 2;
const BAND = 5, MARKER = 3, TICK_SPACE = 90;

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} least
 */
export function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));

	return [1, 2, 5].map(factor => factor * power).find(step => step >= least) ?? 10 * power;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {import('./times.js').TimeRange} range
 * @param {number} left
 * @param {number} width
 */
export function paintAxis(pen, [from, to], left, width) {
	const step = roundStep((to - from) * TICK_SPACE / width), [faint, line] = ['faint', 'line'].map(themeColour);

	pen.fillStyle = themeColour('panel');
	pen.fillRect(0, 0, left + width, AXIS);
	for (let offset = (step - from % step) % step; offset < to - from; offset += step) {
		const x = Math.round(left + offset * width / (to - from)), text = `${secondsText(from + offset)} s`;

		pen.fillStyle = line;
		pen.fillRect(x, 3, 1, AXIS - 3);
		pen.fillStyle = faint;
		if (x + 4 + pen.measureText(text).width < left + width)
			pen.fillText(text, x + 4, AXIS / 2);
	}
}

/** @param {Float64Array} activity */
export function tallestColumn(activity) {
	let tallest = 0;

	for (let at = 0; at < activity.length; at += CODE_KINDS.length)
		tallest = Math.max(tallest, activity.subarray(at, at + CODE_KINDS.length).reduce((sum, part) => sum + part));
	return tallest;
}

/**
 * Samples stand on a band of the thread's states, and markers hang above them.
 * @param {CanvasRenderingContext2D} pen
 * @param {import('./tracks.js').TrackColumns} columns
 * @param {number} tallest the activity that fills the track
 * @param {number} left
 * @param {number} top
 */
export function paintTrack(pen, { activity, states, markers }, tallest, left, top) {
	const floor = top + TRACK - 1 - BAND, room = TRACK - BAND - 4, accent = themeColour('accent');
	const [kindColours, stateColours] = [CODE_KINDS, STATES].map(names => names.map(name => tint(name)));

	for (let column = 0; column < markers.length; column++) {
		const x = left + column * COLUMN;

		for (let kind = 0, y = floor - 1; kind < CODE_KINDS.length; kind++) {
			const period = activity[column * CODE_KINDS.length + kind], height = Math.max(room * period / tallest, 0.5);

			if (period) {
				pen.fillStyle = kindColours[kind];
				pen.fillRect(x, y -= height, COLUMN, height);
			}
		}
		for (let state = 0, y = floor; state < STATES.length; state++) {
			const height = BAND * Math.min(states[column * STATES.length + state], 1);

			if (height) {
				pen.fillStyle = stateColours[state];
				pen.fillRect(x, y, COLUMN, height);
				y += height;
			}
		}
		if (markers[column]) {
			pen.fillStyle = accent;
			pen.fill(new Path2D(`M${x + 1} ${top + 1}h${MARKER}l${-MARKER} ${2 * MARKER}l${-MARKER} ${-2 * MARKER}z`));
		}
	}
}
