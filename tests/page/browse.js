// SPDX-License-Identifier: GPL-2.0-or-later
// node browse.js chromium|firefox PAGE <STEPS
//
// Uses a page in a real browser. Each line of input is a step and its argument; tests/README.md lists
// them. An error in the page or its console, a dialog, or a request for anything else fails the run.
import fs from 'node:fs';
import { BROWSERS } from './browsers.js';
import { FLAME_STEPS } from './flame-steps.js';
import { STEPS } from './steps.js';
import { Tab } from './tab.js';

const steps = { ...STEPS, ...FLAME_STEPS };
const [browserName, address] = process.argv.slice(2);
let current = 'start';

/**
 * @param {Tab} tab
 * @param {string[]} lines
 */
async function follow(tab, lines) {
	for (current of lines) {
		const [name] = current.split(' ');
		if (!Object.hasOwn(steps, name))
			throw new Error('there is no such step');
		const result = await steps[name](tab, current.slice(name.length + 1));
		await tab.settle();
		if (result !== undefined)
			console.log(String(result));
	}
}

async function main() {
	if (!Object.hasOwn(BROWSERS, browserName) || !address)
		throw new Error('usage: node browse.js chromium|firefox PAGE <STEPS');
	const lines = [`open ${address}`, ...fs.readFileSync(0, 'utf8').split('\n').filter(Boolean)];
	const browser = await BROWSERS[browserName].launch();
	try {
		const [page] = await browser.pages();
		await page.bringToFront();
		const tab = new Tab(page, BROWSERS[browserName]);
		await new Promise((done, fail) => tab.watch(fail).then(() => follow(tab, lines)).then(done, fail));
	} finally {
		await browser.close();
	}
}

main().catch(error => {
	console.error(`${browserName}: ${current}: ${error.message}`);
	process.exitCode = 1;
});
