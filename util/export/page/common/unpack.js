// SPDX-License-Identifier: GPL-2.0-or-later
// The data that html/document.c put in the page: a line of JSON, and then any varints.

import { byId } from './dom.js';

export class Varints {
	/**
	 * @param {Uint8Array} bytes
	 * @param {number} at
	 */
	constructor(bytes, at) {
		this.bytes = bytes;
		this.at = at;
	}

	next() {
		const { bytes } = this;
		let value = bytes[this.at] & 127;

		for (let scale = 128; bytes[this.at++] > 127; scale *= 128)
			value += (bytes[this.at] & 127) * scale;
		return value;
	}

	/**
	 * @template {Uint8Array | Uint32Array | Float64Array} Column
	 * @param {Column} column
	 */
	fill(column) {
		for (let i = 0; i < column.length; i++)
			column[i] = this.next();
		return column;
	}
}

async function unpackData() {
	const text = atob(byId('data').textContent ?? ''), packed = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		packed[i] = text.charCodeAt(i);

	const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('gzip'));
	return new Uint8Array(await new Response(stream).arrayBuffer());
}

/**
 * Hands the data to a page. A failure is told in the element #summary.
 * @param {(head: any, rest: Varints) => void} show
 */
export async function startPage(show) {
	try {
		const bytes = await unpackData(), end = bytes.indexOf(10);

		show(JSON.parse(new TextDecoder().decode(bytes.subarray(0, end))), new Varints(bytes, end + 1));
	} catch (error) {
		byId('summary').textContent = `This page cannot be shown: ${error}`;
		throw error;
	} finally {
		document.body.ariaBusy = 'false';
	}
}
