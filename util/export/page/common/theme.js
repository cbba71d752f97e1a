// SPDX-License-Identifier: GPL-2.0-or-later
// Light or dark: the system's setting, until the button #theme is pressed.

import { byId } from './dom.js';

export const isDark = () => document.documentElement.classList.contains('dark');

/**
 * The value of a colour of base.css, such as 'accent', for a canvas.
 * @param {string} name
 */
export const themeColour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/** @param {() => void} redraw is called after each later change */
export function followTheme(redraw) {
	const system = matchMedia('(prefers-color-scheme: dark)');
	/** @param {boolean} dark */
	const set = dark => document.documentElement.classList.toggle('dark', dark);

	set(system.matches);
	system.onchange = () => { set(system.matches); redraw(); };
	byId('theme').onclick = () => { set(!isDark()); redraw(); };
}
