// SPDX-License-Identifier: GPL-2.0-or-later
// The steps that suit any page; tests/README.md lists them. What a step returns is printed.
import fs from 'node:fs';
import zlib from 'node:zlib';

/**
 * @typedef {import('./tab.js').Tab} Tab
 * @typedef {import('puppeteer-core').KeyInput} Key
 * @typedef {Record<string, (tab: Tab, argument: string) => Promise<unknown>>} Steps
 */

/**
 * The red, green and blue on the screen at a place.
 * @param {Tab} tab
 * @param {string} place
 */
export async function pixelAt(tab, place) {
	const point = await tab.point(place);
	const [left, top] = await tab.page.evaluate(() => [scrollX, scrollY]);
	const clip = { x: Math.floor(point.x + left), y: Math.floor(point.y + top), width: 1, height: 1 };
	const png = Buffer.from(await tab.page.screenshot({ clip, captureBeyondViewport: false }));
	const data = [];
	for (let at = 8; at < png.length; at += 12 + png.readUInt32BE(at)) {
		if (png.toString('latin1', at + 4, at + 8) === 'IDAT')
			data.push(png.subarray(at + 8, at + 8 + png.readUInt32BE(at)));
	}
	// A row starts with the number of its filter, and no filter changes an image's first pixel.
	return [...zlib.inflateSync(Buffer.concat(data)).subarray(1, 4)];
}

/**
 * @param {Tab} tab
 * @param {string[]} keys
 * @param {() => Promise<void>} action
 */
async function holding({ page }, keys, action) {
	for (const key of keys)
		await page.keyboard.down(/** @type {Key} */ (key));
	await action();
	for (const key of keys)
		await page.keyboard.up(/** @type {Key} */ (key));
}

/**
 * @param {Tab} tab
 * @param {string} argument a place, after modifiers such as Shift+
 * @param {import('puppeteer-core').MouseClickOptions} options
 */
async function clickAt(tab, argument, options) {
	const place = argument.replace(/^((Shift|Control|Alt|Meta)\+)*/, '');
	const { x, y } = await tab.point(place);
	await holding(tab, argument.slice(0, -place.length).split('+').slice(0, -1),
		() => tab.page.mouse.click(x, y, options));
}

/** @type {Steps} */
export const STEPS = {
	open: (tab, address) => tab.open(address),
	reload: async ({ page }) => void await page.reload(),
	back: async ({ page }) => void await page.goBack(),
	forward: async ({ page }) => void await page.goForward(),
	fragment: ({ page }) => page.evaluate(() => location.hash || '#'),

	async size({ page }, argument) {
		const [width, height] = argument.split(' ').map(Number);
		await page.setViewport({ width, height });
	},

	async prefer({ page, kind }, scheme) {
		if (!['light', 'dark'].includes(scheme))
			throw new Error('the setting is light or dark');
		await kind.prefer(page, scheme);
		await page.waitForFunction(wanted => matchMedia(`(prefers-color-scheme: ${wanted})`).matches, {}, scheme);
	},

	async press(tab, chords) {
		for (const chord of chords.split(' ')) {
			const keys = chord.split(/\+(?=.)/);
			const last = /** @type {Key} */ (keys.pop()?.replace(/^Space$/, ' '));
			await holding(tab, keys, () => tab.page.keyboard.press(last));
			await tab.settle();
		}
	},

	type: ({ page }, text) => page.keyboard.type(text),
	focus: ({ page }, selector) => page.focus(selector),
	click: (tab, place) => clickAt(tab, place, {}),
	doubleclick: (tab, place) => clickAt(tab, place, { count: 2 }),
	rightclick: (tab, place) => clickAt(tab, place, { button: 'right' }),

	async hover(tab, place) {
		const { x, y } = await tab.point(place);
		await tab.page.mouse.move(x, y);
	},

	async drag(tab, argument) {
		const [from, to] = argument.split(' to ');
		await STEPS.hover(tab, from);
		await tab.page.mouse.down();
		const { x, y } = await tab.point(to.startsWith('@') ? `${from.split(' @ ')[0]} ${to}` : to);
		await tab.page.mouse.move(x, y, { steps: 3 });
		await tab.page.mouse.up();
	},

	async select({ page }, argument) {
		const [, selector, label] = argument.match(/^(.*?) = (.*)$/) ?? [];
		await page.$eval(selector, (element, wanted) => {
			const list = /** @type {HTMLSelectElement} */ (element);
			const index = [...list.options].findIndex(option => [option.text.trim(), option.value].includes(wanted));
			if (index < 0)
				throw new Error(`there is no option '${wanted}'`);
			list.selectedIndex = index;
			for (const type of ['input', 'change'])
				list.dispatchEvent(new Event(type, { bubbles: true }));
		}, label);
	},

	text: ({ page }, selector) => page.evaluate(wanted => [...document.querySelectorAll(wanted)]
		.filter(element => !element.closest('[hidden]'))
		.map(element => [...element.childNodes].map(part => part.textContent).join('|')).join('\n'), selector),

	focused: ({ page }) => page.evaluate(() => {
		const element = document.activeElement ?? document.body;
		if (element.id || element === document.body)
			return element.id ? `#${element.id}` : 'body';
		return `${element.localName} ${element.ariaLabel ?? element.textContent}`.trim();
	}),

	async value({ page }, expression) {
		const value = await page.evaluate(expression);
		return typeof value === 'object' ? JSON.stringify(value) : value;
	},

	pixel: async (tab, place) => `#${Buffer.from(await pixelAt(tab, place)).toString('hex')}`,
	screenshot: async ({ page }, file) => fs.writeFileSync(file, await page.screenshot()),
};
