// SPDX-License-Identifier: GPL-2.0-or-later
// The colours of the canvases and their legends.

import { element } from '../common/dom.js';
import { isDark } from '../common/theme.js';

/** @type {Record<string, number[]>} hue, its spread, saturation, and lightness on a light and on a dark page */
const TINTS = {
	program: [12, 14, 90, 71, 38],
	library: [44, 8, 82, 66, 31],
	kernel: [200, 16, 70, 74, 38],
	JIT: [105, 35, 48, 68, 31],
	unknown: [35, 0, 8, 78, 32],
	thread: [218, 0, 16, 84, 30],
	state: [218, 0, 22, 78, 36],
	grew: [4, 0, 88, 66, 44],
	shrank: [214, 0, 88, 68, 44],
	match: [283, 0, 90, 76, 48],
	quiet: [220, 0, 8, 91, 21],
	running: [140, 0, 55, 40, 52],
	runnable: [352, 0, 80, 52, 62],
	waiting: [222, 0, 20, 76, 40],
	sleeping: [222, 0, 20, 76, 40],
	io: [222, 0, 80, 48, 66],
};

/**
 * @param {string} name
 * @param {number} shade from 0 to 1
 * @param {number} strength from 0, which is the quiet colour, to 1
 */
export function tint(name, shade = 0.5, strength = 1) {
	const column = isDark() ? 4 : 3, [hue, spread, saturation] = TINTS[name];
	const lightness = TINTS.quiet[column] + (TINTS[name][column] - TINTS.quiet[column]) * strength;
	const vividness = isDark() ? 0.85 * Math.sqrt(strength) : Math.sqrt(strength);

	return `hsl(${hue + spread * shade} ${saturation * vividness}% ${lightness}%)`;
}

/**
 * Code that is inlined or has no symbol is paler.
 * @param {import('./profile.js').Label} label
 * @param {number} strength
 */
export function labelTint({ binary, kind, shade }, strength = 1) {
	return tint(binary?.kind ?? kind, shade, strength * (kind === 'inlined' || kind === 'unnamed' ? 0.65 : 1));
}

/**
 * @param {string} text
 * @param {string} colour
 */
export function legendEntry(text, colour = tint(text)) {
	const swatch = element('i', {});

	swatch.style.background = colour;
	return element('span', {}, swatch, text);
}
