// SPDX-License-Identifier: GPL-2.0-or-later
// Fits a function's name into few letters, giving up first what its siblings are likely to share.

// The operators whose names have an angle bracket, and the arrow of a Rust function type.
const NOT_BRACKETS = /operator ?(?:<=>|<<=?|>>=?|->\*?|[<>]=?)|->/g;
const QUALIFIERS = /(?:\w+::|\(anonymous namespace\)::|(?:[\w.-]+\/)+)+/g;

/**
 * How many brackets are open at each letter. A bracket counts as outside of itself.
 * @param {string} name
 */
function bracketDepths(name) {
	const plain = name.replace(NOT_BRACKETS, found => '_'.repeat(found.length));
	let depth = 0;

	return plain.split('').map(letter => {
		if ('<(['.includes(letter))
			return depth++;
		return depth = '>)]'.includes(letter) ? Math.max(depth - 1, 0) : depth;
	});
}

/**
 * Rewrites what lies within brackets that are nested so deep.
 * @param {string} name
 * @param {number} depth
 * @param {(inside: string, before: string) => string} rewrite
 */
function rewriteBrackets(name, depth, rewrite) {
	const depths = bracketDepths(name);
	let result = '';

	for (let at = 0, end = 0; at < name.length; at = end) {
		const isInside = depths[at] >= depth;

		while (end < name.length && depths[end] >= depth === isInside)
			end++;
		result += isInside ? rewrite(name.slice(at, end), result) : name.slice(at, end);
	}
	return result;
}

/**
 * Go's receiver, as in pkg.(*Type).Method, is no argument.
 * @param {string} inside
 * @param {string} before
 */
const elide = (inside, before) => before.endsWith('.(') || before === '[' ? inside : '…';

/**
 * Rust's <Type as Trait>::method becomes Type::method.
 * @param {string} name
 */
function withoutTrait(name) {
	const depths = bracketDepths(name), end = depths.indexOf(0, 1);
	const trait = [...name.slice(0, end).matchAll(/ as /g)].find(found => depths[found.index ?? 0] === 1);

	return name.startsWith('<') && end > 0 ? name.slice(1, trait?.index ?? end) + name.slice(end + 1) : name;
}

/**
 * Ever shorter forms of a name.
 * @param {string} name
 */
function* shorterForms(name) {
	yield name = rewriteBrackets(name, 1, inside => inside.replace(QUALIFIERS, ''));
	yield name = withoutTrait(name);
	for (const depth of [3, 2, 1])
		yield name = rewriteBrackets(name, depth, elide);

	const depths = bracketDepths(name);
	// A dot comes before a number in a compiler's copy, and a file's name has one too.
	const separators = name.includes('::') ? /::/g : /\/|\.(?!\d|(?:isra|part|cold|constprop|llvm|[cm]?js)\b)/g;

	for (const { 0: separator, index = 0 } of name.matchAll(separators)) {
		const rest = name.slice(index + separator.length);

		if (!depths[index] && !/^(?:\{|func\d|operator\(\))/.test(rest))
			yield `…${rest}`;
	}
}

/**
 * @param {string} name
 * @param {number} room how many letters it may have
 */
export function shorten(name, room) {
	let form = name;

	if (name.length <= room)
		return name;
	for (form of shorterForms(name))
		if (form.length <= room)
			return form;
	form = form.replace(/^…/, '');
	if (form.length <= room)
		return form;

	const tail = room > 8 ? Math.floor(room * 0.4) : 0;
	return `${form.slice(0, Math.max(room - tail - 1, 0))}…${form.slice(form.length - tail)}`;
}

/**
 * Plain text matches in any case. Throws if a /regular expression/ is malformed.
 * @param {string} text
 * @returns {(name: string) => boolean}
 */
export function matcher(text) {
	if (!/^\/.+\/$/.test(text))
		return name => name.toLowerCase().includes(text.toLowerCase());

	const pattern = new RegExp(text.slice(1, -1));
	return name => pattern.test(name);
}
