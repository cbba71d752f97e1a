// SPDX-License-Identifier: GPL-2.0-or-later
// The one tab that the steps act on: it opens files, finds places, and watches for what fails a run.
import { pathToFileURL } from 'node:url';

/** @typedef {{x: number, y: number}} Point */

/** Runs in each document, since Firefox does not tell its driver of requests for local files. */
function logLoads() {
	addEventListener('securitypolicyviolation', event => console.error(`the page's policy blocks ${event.blockedURI}`));
	for (const type of ['load', 'error']) {
		document.addEventListener(type, ({ target }) => {
			const url = target instanceof Element && (target.getAttribute('src') ?? target.getAttribute('href'));
			if (url && !/^(data|blob):/.test(url))
				console.error(`request for ${url}`);
		}, true);
	}
}

/**
 * @param {string} text as 30% or, in pixels, 12
 * @param {number} size
 */
function offset(text, size) {
	if (!/^-?[\d.]+%?$/.test(text))
		throw new Error(`'${text}' is neither pixels nor a percentage`);
	return parseFloat(text) * (text.endsWith('%') ? size / 100 : 1);
}

export class Tab {
	/**
	 * @param {import('puppeteer-core').Page} page
	 * @param {import('./browsers.js').Kind} kind
	 */
	constructor(page, kind) {
		this.page = page;
		this.kind = kind;
		this.url = '';
		/** @type {Set<string>} */
		this.opened = new Set();
	}

	/** @param {(error: Error) => void} fail */
	async watch(fail) {
		this.page.setDefaultTimeout(0);
		this.page.on('error', fail);
		this.page.on('pageerror', error => fail(new Error(`error in the page: ${error}`)));
		this.page.on('dialog', dialog => fail(new Error(`dialog: ${dialog.message()}`)));
		this.page.on('console', message => {
			if (['error', 'assert'].includes(message.type()))
				fail(new Error(`console error: ${message.text()}`));
		});
		this.page.on('request', request => {
			if (!/^(data|blob):/.test(request.url()) && !this.opened.has(request.url().split('#')[0]))
				fail(new Error(`request for ${request.url()}`));
		});
		await this.page.evaluateOnNewDocument(logLoads);
	}

	/** @param {string} address FILE, FILE#FRAGMENT or #FRAGMENT */
	async open(address) {
		const [file] = address.split('#');
		if (file)
			this.url = pathToFileURL(file).href;
		this.opened.add(this.url);
		await this.page.goto(this.url + address.slice(file.length));
	}

	/** Waits until the page has not been busy for two frames. */
	settle() {
		return this.page.evaluate(async () => {
			for (let calm = 0; calm < 2;) {
				const busy = document.body.ariaBusy === 'true';
				await new Promise(requestAnimationFrame);
				calm = busy || document.body.ariaBusy === 'true' ? 0 : calm + 1;
			}
		});
	}

	/**
	 * Where a place is in the window. It is scrolled to if something else is at that point.
	 * @param {string} place SELECTOR, or SELECTOR @ X Y
	 * @returns {Promise<Point>}
	 */
	async point(place) {
		const [selector, within = '50% 50%'] = place.split(' @ ');
		const [across, down] = within.split(' ');
		const locate = async () => {
			const box = await this.page.$eval(selector, element => element.getBoundingClientRect().toJSON());
			if (!box.width && !box.height)
				throw new Error(`${selector} is not shown`);
			return { x: box.x + offset(across, box.width), y: box.y + offset(down, box.height) };
		};
		const point = await locate();
		const scrolled = await this.page.$eval(selector, (element, { x, y }) => {
			if (element.contains(document.elementFromPoint(x, y)))
				return false;
			element.scrollIntoView({ block: 'nearest', inline: 'nearest' });
			return true;
		}, point);
		if (!scrolled)
			return point;
		await this.settle();
		return locate();
	}
}
