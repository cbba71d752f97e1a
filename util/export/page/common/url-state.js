// SPDX-License-Identifier: GPL-2.0-or-later
// What the user chose is kept in the URL's fragment, so it survives a reload, can be shared, and has a history.

export class UrlState {
	/** @param {() => void} render is called after each change, also by Back and Forward */
	constructor(render) {
		this.render = render;
		this.values = new URLSearchParams(location.hash.slice(1));
		/** @type {string | undefined} */
		this.lastAction = undefined;
		addEventListener('popstate', () => {
			this.values = new URLSearchParams(location.hash.slice(1));
			this.lastAction = undefined;
			render();
		});
	}

	/** @param {string} key */
	get(key) {
		return this.values.get(key) ?? '';
	}

	/**
	 * @param {Record<string, string>} changes an empty value removes its key
	 * @param {string} [action] changes in a row by one action, such as typing, are one step of Back
	 */
	set(changes, action) {
		const before = this.values.toString();

		for (const [key, value] of Object.entries(changes)) {
			if (value)
				this.values.set(key, value);
			else
				this.values.delete(key);
		}
		if (this.values.toString() === before)
			return;

		const url = `#${this.values.toString().replaceAll('%2C', ',').replaceAll('%3A', ':')}`;
		if (action && action === this.lastAction)
			history.replaceState(null, '', url);
		else
			history.pushState(null, '', url);
		this.lastAction = action;
		this.render();
	}
}
