// SPDX-License-Identifier: GPL-2.0-or-later
// Steps for the page of a profile. Most take a frame, which is a row from 0 and a percentage of the width,
// as in '3 40'. Given a selector, click and hover are the ordinary steps.
import fs from 'node:fs';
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
	return `#flames @ ${across}% ${row * ROW_HEIGHT + down}`;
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

/**
 * Runs in the page: the texts on a canvas, with a line for each row.
 * @param {string} id
 */
function listDrawn(id) {
	const { prototype } = CanvasRenderingContext2D, { fillText } = prototype;
	/** @type {Map<number, string[]>} */
	const rows = new Map();

	prototype.fillText = function (text, _, y) {
		if (this.canvas.id === id)
			rows.set(y, [...rows.get(y) ?? [], text]);
	};
	document.getElementById(id)?.closest('.scroller')?.dispatchEvent(new Event('scroll'));
	prototype.fillText = fillText;
	return [...rows].sort(([a], [b]) => a - b).map(([, texts]) => texts.join('|')).join('\n');
}

/** Runs in the page: every row of the table, with its function's whole name. */
function listFunctions() {
	for (const more = document.getElementById('more'); more && !more.hidden;)
		more.click();
	return [...document.querySelectorAll('#rows tr')].map(row => {
		const [name, binary] = row.querySelector('.name')?.getAttribute('title')?.split('\n') ?? [];

		return `${[...[...row.querySelectorAll('.number')].map(cell => cell.textContent), binary, name].join('|')}\n`;
	}).join('');
}

/** Runs in the page. */
function timeInputs() {
	for (const type of ['pointerup', 'keydown']) {
		addEventListener(type, () => {
			const start = performance.now();

			requestAnimationFrame(() => setTimeout(() => performance.measure('input', { start })));
		}, { capture: true, once: true });
	}
}

/** @type {import('./steps.js').Steps} */
export const FLAME_STEPS = {
	click: (tab, target) => STEPS.click(tab, isFrame(target) ? placeOf(target) : target),
	hover: (tab, target) => isFrame(target) ? tipOf(tab, target, '#tip') : STEPS.hover(tab, target),
	name: (tab, frame) => tipOf(tab, frame, '#tip b'),

	drawn: ({ page }, id) => page.evaluate(listDrawn, id || 'flames'),
	functions: async ({ page }, file) => fs.writeFileSync(file, await page.evaluate(listFunctions)),
	// Picks the function in the table that has this name.
	pick: (tab, name) => STEPS.click(tab, `#rows .name[title^="${name}\\a "]`),

	// Takes another step, and prints the milliseconds from its last input to the frame that follows.
	async timed(tab, step) {
		const [name] = step.split(' ');

		await tab.page.evaluate(timeInputs);
		await (FLAME_STEPS[name] ?? STEPS[name])(tab, step.slice(name.length + 1));
		await tab.settle();
		return tab.page.evaluate(() => Math.round(performance.getEntriesByName('input').at(-1)?.duration ?? NaN));
	},

	scroll: ({ page }, rows) => page.$eval('#scroller', (scroller, top) => {
		scroller.scrollTop = top;
	}, Number(rows) * ROW_HEIGHT),

	async colour(tab, frame) {
		const [red, green, blue] = await pixelAt(tab, placeOf(frame, 2));
		if (Math.max(red, green, blue) - Math.min(red, green, blue) < 40)
			return green > 128 ? 'pale' : 'dim';
		if (green < Math.min(red, blue) - 20)
			return 'purple';
		return blue > green ? 'blue' : green > red ? 'green' : red - green < green - blue ? 'yellow' : 'red';
	},
};
