// SPDX-License-Identifier: GPL-2.0-or-later
// For 'make lint-page', which runs ESLint at the top of the checkout.
import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import globals from 'globals';
import { joinable } from './eslint-joinable.js';

const PARSES_MARKUP = [
	'innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'parseHTMLUnsafe', 'createContextualFragment',
	'parseFromString', 'srcdoc',
].map(property => ({ property })).concat(['write', 'writeln'].map(property => ({ object: 'document', property })));

export default [
	js.configs.recommended,
	{
		plugins: { stylistic },
		languageOptions: { globals: globals.browser },
		linterOptions: { reportUnusedDisableDirectives: 'error' },
		rules: {
			'eqeqeq': 'error',
			'no-eval': 'error',
			'no-implied-eval': 'error',
			'no-new-func': 'error',
			'no-script-url': 'error',
			'no-var': 'error',
			'prefer-const': 'error',
			'no-restricted-properties': ['error',
				...PARSES_MARKUP.map(use => ({ ...use, message: 'Names must stay text: build elements.' }))],
			'stylistic/indent': ['error', 'tab', { SwitchCase: 0, flatTernaryExpressions: true }],
			'stylistic/max-len': ['error', { code: 120, tabWidth: 4 }],
			'stylistic/no-trailing-spaces': 'error',
			'stylistic/quotes': ['error', 'single', { avoidEscape: true }],
			'stylistic/semi': 'error',
		},
	},
	{
		files: ['util/export/page/*/*.js'],
		plugins: { kperf: { rules: { joinable } } },
		rules: { 'kperf/joinable': 'error' },
	},
	{
		files: ['tests/page/*.js'],
		languageOptions: { globals: globals.nodeBuiltin },
	},
];
