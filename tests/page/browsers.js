// SPDX-License-Identifier: GPL-2.0-or-later
// Starts each browser, headless and kept off the network, and does what differs between them.
import fs from 'node:fs';
import path from 'node:path';
import puppeteer from 'puppeteer-core';

/**
 * @typedef {import('puppeteer-core').Page} Page
 * @typedef {object} Kind
 * @property {() => Promise<import('puppeteer-core').Browser>} launch
 * @property {(page: Page, scheme: string) => Promise<void>} prefer sets the system's colour scheme
 */

// The caller limits the time of the whole run.
const COMMON = { defaultViewport: { width: 1280, height: 800 }, timeout: 0, protocolTimeout: 0 };

const CHROMIUM_FLAGS = [
	'--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update',
	'--disable-sync', '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND', '--disable-smooth-scrolling',
	// The address bar's pop-ups and the spare renderer are processes that a test never uses.
	'--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess',
	...process.getuid?.() === 0 ? ['--no-sandbox'] : [],
];

const SCHEME_PREFERENCE = 'layout.css.prefers-color-scheme.content-override';

// Puppeteer's own profile already turns off updates, safe browsing and health reports.
const FIREFOX_PREFERENCES = {
	'network.dns.disabled': true,
	'network.proxy.type': 0,
	'network.trr.mode': 5,
	'network.captive-portal-service.enabled': false,
	'network.connectivity-service.enabled': false,
	'services.settings.server': 'data:,#remote-settings-dummy/v1',
	'toolkit.telemetry.enabled': false,
	'toolkit.telemetry.unified': false,
	'toolkit.telemetry.server': '',
	'datareporting.usage.uploadEnabled': false,
	'app.normandy.enabled': false,
	'browser.region.network.url': '',
	'dom.push.connection.enabled': false,
	'extensions.systemAddon.update.enabled': false,
	'general.smoothScroll': false,
	// Fewer processes, for a quicker start.
	'browser.newtab.preload': false,
	'browser.tabs.remote.separatePrivilegedContentProcess': false,
	'dom.ipc.processPrelaunch.enabled': false,
	'extensions.webextensions.remote': false,
	'network.process.enabled': false,
	[SCHEME_PREFERENCE]: 1,
};

/** @param {string} name */
function onPath(name) {
	const found = (process.env.PATH ?? '').split(':').map(folder => path.resolve(folder, name)).find(fs.existsSync);
	if (!found)
		throw new Error(`${name} is not in PATH`);
	return found;
}

/**
 * Runs a script in Firefox's own interface.
 * @param {import('puppeteer-core').Browser} browser
 * @param {string} expression
 */
async function inFirefoxWindow(browser, expression) {
	const { connection } = /** @type {any} */ (browser);
	const { result } = await connection.send('browsingContext.getTree', { 'moz:scope': 'chrome' });
	const target = { context: result.contexts[0].context };
	const reply = await connection.send('script.evaluate', { expression, target, awaitPromise: false });

	if (reply.result.type !== 'success')
		throw new Error(reply.result.exceptionDetails.text);
}

/** @type {Record<string, Kind>} */
export const BROWSERS = {
	chromium: {
		launch: () => puppeteer.launch({
			...COMMON, executablePath: onPath('chromium'), pipe: true, args: [...CHROMIUM_FLAGS],
		}),
		prefer: (page, value) => page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value }]),
	},
	firefox: {
		async launch() {
			const browser = await puppeteer.launch({
				...COMMON, browser: 'firefox', executablePath: onPath('firefox-esr'),
				args: ['--remote-allow-system-access'], extraPrefsFirefox: FIREFOX_PREFERENCES,
				// Without this, a release ignores services.settings.server.
				env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1', MOZ_CRASHREPORTER_DISABLE: '1' },
			});
			// The address bar starts with the focus. Until it loses it, Enter presses no button of the page.
			await inFirefoxWindow(browser, 'gBrowser.selectedBrowser.focus()');
			return browser;
		},
		// Puppeteer cannot emulate it here.
		prefer: (page, scheme) => inFirefoxWindow(page.browser(),
			`Services.prefs.setIntPref('${SCHEME_PREFERENCE}', ${scheme === 'dark' ? 0 : 1})`),
	},
};
