// SPDX-License-Identifier: GPL-2.0-or-later
// kperf joins common/ and one page's folder into one inline script by dropping the import lines.
// This rule refuses what would then break or change its meaning.
import path from 'node:path';

const IMPORT = /^import \{ \w+(, \w+)* \} from '(\.|\.\.\/common)\/[\w-]+\.js';$/;

// The top-level names and the globals of the files that were linted before this one.
const seen = [];

function checkNames(context, program) {
	const file = path.relative(context.cwd, context.filename);
	const folder = path.basename(path.dirname(file));
	const scope = context.sourceCode.scopeManager.acquire(program, true);
	const declared = scope.variables.filter(variable => variable.defs[0].type !== 'ImportBinding');
	const names = [
		...declared.map(variable => ({ node: variable.identifiers[0], declares: true })),
		...scope.through.map(reference => ({ node: reference.identifier, declares: false })),
	];
	const joined = seen.filter(other => other.folder === folder || [other.folder, folder].includes('common'));
	for (const { node, declares } of names) {
		const clash = joined.find(other => other.name === node.name && (declares || other.declares));
		if (clash) {
			const use = clash.declares ? 'declared at the top level of' : 'a global in';
			context.report({ node, message: `'${node.name}' is also ${use} ${clash.file}.` });
		}
	}
	seen.push(...names.map(({ node, declares }) => ({ name: node.name, declares, file, folder })));
}

function checkText(context) {
	for (const match of context.sourceCode.text.matchAll(/<\/script|<!--/gi)) {
		const loc = context.sourceCode.getLocFromIndex(match.index);
		context.report({ loc, message: `An inline script cannot hold '${match[0]}'.` });
	}
}

export const joinable = {
	create: context => ({
		'Program'(program) {
			checkNames(context, program);
			checkText(context);
		},
		'ImportDeclaration'(node) {
			if (!IMPORT.test(context.sourceCode.lines[node.loc.start.line - 1]))
				context.report({ node, message: "Write one line, without 'as': import { a, b } from './file.js';" });
		},
		'ExportDefaultDeclaration, ExportAllDeclaration, ExportNamedDeclaration[declaration=null]'(node) {
			context.report({ node, message: "Put 'export' before a declaration, without 'default'." });
		},
		'ImportExpression'(node) {
			context.report({ node, message: 'A page loads no other file.' });
		},
	}),
};
