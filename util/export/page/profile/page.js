// SPDX-License-Identifier: GPL-2.0-or-later
// Puts the page of a profile together. Every change goes to the URL, and the page is drawn from that.

import { followTheme } from '../common/theme.js';
import { startPage } from '../common/unpack.js';
import { UrlState } from '../common/url-state.js';
import { Actions } from './actions.js';
import { Callers } from './callers.js';
import { Filters } from './filters.js';
import { Graph } from './graph.js';
import { showHeading, showSummary } from './heading.js';
import { listenToKeys } from './keys.js';
import { Profile } from './profile.js';
import { Search } from './search.js';
import { SourceListing } from './source.js';
import { FunctionTable } from './table.js';
import { Timeline } from './timeline.js';
import { viewMaker } from './view.js';

startPage((head, varints) => {
	const profile = new Profile(head, varints), url = new UrlState(render), makeView = viewMaker(profile, url);
	const first = makeView();

	document.body.classList.toggle('compares', profile.compares);
	followTheme(render);
	showHeading(profile);

	const graph = new Graph(url, first), search = new Search(url, graph), actions = new Actions(url, first);
	/** @type {{render: (view: import('./view.js').View) => void}[]} those that change the layout come first */
	const parts = [
		{ render: showSummary }, new Filters(url, profile), search, actions,
		...profile.times ? [new Timeline(url, first, profile.times)] : [],
		new FunctionTable(url, first, () => graph.showPicked()), graph, new Callers(url, first), new SourceListing(url),
	];

	function render() {
		const view = makeView();

		for (const part of parts)
			part.render(view);
	}

	listenToKeys(url, { graph, search, actions });
	render();
});
