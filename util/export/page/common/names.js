// SPDX-License-Identifier: GPL-2.0-or-later
// Fits a function's name into few letters, giving up first what its siblings are likely to share.

// The operators whose names have an angle bracket, and the arrow of a Rust function type.
const NOT_BRACKETS = /operator ?(?:<=>|<<=?|>>=?|->\*?|[<>]=?)|->/g;
const QUALIFIERS = /\b\w+::|\(anonymous namespace\)::|(?<![\w.-])[\w.-]+\//g;
// What follows the name: the marks of a compiler's copy, a symbol's version, or the script of interpreted code.
const SUFFIX = /(?:\.(?:isra|part|cold|constprop|llvm|lto_priv|localalias)\b|@@?[A-Z]|[ :](?:file:\/\/)?\/| node:).*/;
// Only the two ends of a longer name could ever be shown.
const LONGEST_NAME = 4000;
const MOST_SIBLINGS = 200;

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
 * Replaces what is in brackets by …, or in the first ones by a hint. Go's (*Type) is no argument.
 * @param {string} name
 * @param {number} depth
 */
const elide = (name, depth, hint = '') => rewriteBrackets(name, depth, (inside, before) => {
	if (before.endsWith('.(') || before === '[' || before === '<')
		return inside;
	return hint && !before.includes(`${hint}…`) && before.endsWith('<') ? `${hint}…` : '…';
});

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
 * The name without ever more of its namespaces.
 * @param {string} name
 */
function withoutNamespaces(name) {
	const depths = bracketDepths(name);

	return [...name.matchAll(name.includes('::') ? /::/g : /[/.]/g)]
		.flatMap(({ 0: separator, index = 0 }) => depths[index] ? [] : name.slice(index + separator.length))
		.filter(rest => !/^(?:[{<\d]|func\d|operator\(\))/.test(rest)).map(rest => `…${rest}`);
}

/**
 * Ever shorter forms of a name. It gives up its namespaces sooner than a hint.
 * @param {string} whole
 * @param {string} hint
 */
function* shorterForms(whole, hint) {
	const suffix = whole.slice(1).match(SUFFIX)?.[0] ?? '', shortSuffix = suffix.replace(/(?:file:)?\/.*\//, '');
	let name = whole.slice(0, whole.length - suffix.length);

	yield (name = rewriteBrackets(name, 1, inside => inside.replace(QUALIFIERS, ''))) + shortSuffix;
	yield (name = withoutTrait(name)) + shortSuffix;
	for (const depth of hint ? [] : [3, 2])
		yield elide(name, depth) + shortSuffix;
	for (const hinted of hint ? [elide(name, 1, hint)] : [])
		yield* [hinted + shortSuffix, ...withoutNamespaces(hinted)].filter(form => form.includes(`${hint}…`));
	yield (name = elide(name, 1)) + shortSuffix;
	yield* [name, ...withoutNamespaces(name)].map(form => suffix ? `${form}…` : form);
}

/**
 * @param {string} name
 * @param {number} room how many letters it may have
 * @param {() => string} findHint see hintFinder()
 */
export function shorten(name, room, findHint = () => '') {
	let form = name;

	if (name.length <= room)
		return name;
	for (form of shorterForms(withinLimit(name), findHint()))
		if (form.length <= room)
			return form;
	form = form.replace(/^…|…$/g, '');
	if (form.length <= room)
		return form;

	const tail = room > 8 ? Math.floor(room * 0.4) : 0;
	return `${form.slice(0, Math.max(room - tail - 1, 0))}…${form.slice(form.length - tail)}`;
}

/** @param {string} name */
function withinLimit(name) {
	if (name.length <= LONGEST_NAME)
		return name;
	return name.slice(0, 200).replace(/<.*|$/, '<…>') + name.slice(-200).replace(/.*>/, '');
}

/**
 * Returns a function that gives the words of a name's template arguments which tell it from its
 * siblings: the names that differ only in those.
 * @param {string[]} names
 * @returns {(name: string) => string}
 */
export function hintFinder(names) {
	/** @type {Map<string, Set<string>>} */
	const siblings = new Map();
	/** @type {Map<string, string[]>} */
	const known = new Map();
	/** @param {string} name */
	const outside = name => `${name.slice(0, name.indexOf('<'))} ${name.slice(name.lastIndexOf('>'))}`;
	/** @param {string} name */
	const wordsOf = name => known.get(name) ?? known.set(name, name.match(/\b\w+\b(?!::)/g) ?? []).get(name) ?? [];

	for (const name of names.filter(each => each.indexOf('<') > 0))
		siblings.set(outside(name), (siblings.get(outside(name)) ?? new Set()).add(name));
	return name => {
		const words = wordsOf(name);
		const others = [...siblings.get(outside(name)) ?? []].slice(0, MOST_SIBLINGS).map(wordsOf);
		const differences = new Set(others.map(other => words.findIndex((word, at) => word !== other[at])));

		return words.filter((_, at) => differences.has(at)).slice(0, 2).join(',');
	};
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
