// SPDX-License-Identifier: GPL-2.0-or-later
// Making and finding elements. Names enter a page only through these, as text nodes.

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);

	made.append(...children);
	return made;
}

/**
 * A cell with a bar behind its text.
 * @param {string} text
 * @param {number} percentage
 */
export function meterCell(text, percentage) {
	const cell = element('td', { className: 'number' }, text);

	cell.style.setProperty('--share', `${percentage}%`);
	return cell;
}

/**
 * Replaces an element's children. If one had the focus, the one in its place gets it.
 * @param {HTMLElement} parent
 * @param {Node[]} children
 */
export function refill(parent, children) {
	const stops = () => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll('button, [tabindex]')]);
	const focused = stops().findIndex(stop => stop === document.activeElement);

	parent.replaceChildren(...children);
	if (focused >= 0)
		(stops()[focused] ?? stops().at(-1))?.focus({ preventScroll: true });
}

/**
 * Makes the rows of a table one stop of Tab, within which the arrows move and Enter clicks.
 * Each row needs a tabIndex: 0 for one of them, and else -1.
 * @param {HTMLElement} body
 */
export function navigateRows(body) {
	body.addEventListener('focusin', ({ target }) => {
		for (const row of body.querySelectorAll('[tabindex="0"]'))
			row.setAttribute('tabindex', '-1');
		/** @type {HTMLElement} */ (target).tabIndex = 0;
	});
	body.addEventListener('keydown', event => {
		const rows = /** @type {HTMLElement[]} */ ([...body.querySelectorAll('[tabindex]')]);
		const at = rows.indexOf(/** @type {HTMLElement} */ (event.target));
		/** @type {Record<string, number>} */
		const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15, End: Infinity, Home: -Infinity };

		if (event.key === 'Enter' || event.key === ' ')
			rows[at].click();
		else if (event.key in moves && !event.altKey)
			rows[Math.max(0, Math.min(at + moves[event.key], rows.length - 1))].focus();
		else
			return;
		event.preventDefault();
	});
}

/**
 * Shows the element #tip beside a point of the window. Without lines, it hides it.
 * @param {Node[]} lines
 */
export function showTip(lines, x = 0, y = 0) {
	const tip = byId('tip');

	tip.replaceChildren(...lines);
	tip.hidden = !lines.length;

	const left = Math.max(0, Math.min(x + 14, innerWidth - tip.offsetWidth - 8));
	const top = y + 18 + tip.offsetHeight < innerHeight ? y + 18 : Math.max(0, y - tip.offsetHeight - 26);
	tip.style.translate = `${left}px ${top}px`;
}

/**
 * Clears a canvas and gives it a size, for drawing in the page's pixels with its font and colour.
 * @param {HTMLCanvasElement} canvas
 * @param {number} width
 * @param {number} height
 */
export function startDrawing(canvas, width, height) {
	const style = getComputedStyle(canvas);
	const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));

	canvas.width = width * devicePixelRatio;
	canvas.height = height * devicePixelRatio;
	Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
	pen.scale(devicePixelRatio, devicePixelRatio);
	pen.font = `${style.fontSize} ${style.fontFamily}`;
	pen.textBaseline = 'middle';
	pen.fillStyle = pen.strokeStyle = style.color;
	return pen;
}
