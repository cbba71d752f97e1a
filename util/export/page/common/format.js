// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers as kperf's text has them.

/**
 * As printf's %f, which rounds an exact half to the even digit, while toFixed() rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
export function fixed(value, decimals) {
	const isHalf = Math.abs(value * 2 ** (decimals + 1)) % 2 === 1;
	const scale = 10 ** decimals;

	return (isHalf ? 2 * Math.round(value * scale / 2) / scale : value).toFixed(decimals);
}

/** @param {number} percentage */
export const percent = percentage => `${fixed(percentage, 2)}%`;

/** @param {number} percentage */
export const signedPercent = percentage => (percentage < 0 ? '−' : '+') + percent(Math.abs(percentage));

/** @param {number} count */
export const grouped = count => count.toLocaleString('en');

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * With three digits, as buf__duration() has it.
 * @param {number} nanoseconds
 */
export function duration(nanoseconds) {
	const units = ['ns', 'µs', 'ms', 's'];
	let value = nanoseconds, unit = 0;

	for (; value >= 999.5 && unit + 1 < units.length; unit++)
		value /= 1000;
	return `${fixed(value, !unit || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${units[unit]}`;
}
