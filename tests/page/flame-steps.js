// SPDX-License-Identifier: GPL-2.0-or-later
// Steps for the flame graph. They take a frame, which is a row from 0 and a percentage of the width,
// as in '3 40'. Given a selector, click and hover are the ordinary steps.
import { STEPS, pixelAt } from './steps.js';

const ROW_HEIGHT = 20;

/** @param {string} argument */
const isFrame = argument => /^\d/.test(argument);

/**
 * @param {string} frame
 * @param {number} down pixels from the top of its row
 */
function placeOf(frame, down = ROW_HEIGHT / 2) {
	const [row, across] = frame.split(' ').map(Number);
	return `canvas @ ${across}% ${row * ROW_HEIGHT + down}`;
}

/**
 * @param {import('./tab.js').Tab} tab
 * @param {string} frame
 * @param {string} selector
 */
async function tipOf(tab, frame, selector) {
	await STEPS.hover(tab, placeOf(frame));
	await tab.settle();
	return await STEPS.text(tab, selector) || 'nothing';
}

/** @type {import('./steps.js').Steps} */
export const FLAME_STEPS = {
	click: (tab, target) => STEPS.click(tab, isFrame(target) ? placeOf(target) : target),
	hover: (tab, target) => isFrame(target) ? tipOf(tab, target, '#tip') : STEPS.hover(tab, target),
	name: (tab, frame) => tipOf(tab, frame, '#tip b'),

	scroll: ({ page }, rows) => page.$eval('#scroller', (scroller, top) => {
		scroller.scrollTop = top;
	}, Number(rows) * ROW_HEIGHT),

	async colour(tab, frame) {
		const [red, green, blue] = await pixelAt(tab, placeOf(frame, 2));
		if (Math.max(red, green, blue) - Math.min(red, green, blue) < 40)
			return green > 128 ? 'pale' : 'dim';
		return green < Math.min(red, blue) - 20 ? 'purple' : red > blue ? 'red' : 'blue';
	},
};
