// SPDX-License-Identifier: GPL-2.0-or-later
// What is at a moment of a track.

import { element } from '../common/dom.js';
import { duration } from '../common/format.js';
import { STATES, secondsText } from './times.js';

/**
 * The index of a track's nearest marker within two times, or -1.
 * @param {import('./times.js').Times} times
 * @param {import('./tracks.js').Track} track
 * @param {number} time
 * @param {import('./times.js').TimeRange} within
 */
export function nearestMarker({ markers }, track, time, [from, to]) {
	let nearest = -1;

	markers.times.forEach((at, i) => {
		if ((track.id < 0 || markers.tracks[i] === track.id) && at >= from && at < to &&
			(nearest < 0 || Math.abs(at - time) < Math.abs(markers.times[nearest] - time)))
			nearest = i;
	});
	return nearest;
}

/**
 * @param {import('./profile.js').Profile} profile
 * @param {import('./times.js').Times} times
 * @param {import('./tracks.js').Track} track
 * @param {number} time
 * @param {number} reach how far away a marker may be
 */
export function describeMoment(profile, times, track, time, reach) {
	const { spans, markers, head } = times;
	const marker = nearestMarker(times, track, time, [time - reach, time + reach + 1]);
	const span = spans.starts.findIndex((start, i) =>
		spans.tracks[i] === track.id && start <= time && time < start + spans.lengths[i]);
	const lines = [
		element('b', {}, track.id < 0 ? track.name : `${track.name} ${track.tid}`),
		element('small', {}, `${secondsText(time)} s`),
	];

	if (span >= 0)
		lines.push(element('span', {}, `${STATES[spans.states[span]]} for ${duration(spans.lengths[span])}`));
	if (marker >= 0) {
		const { name } = profile.sides[0].events[markers.events[marker]];

		lines.push(element('span', {}, `${name} at ${secondsText(markers.times[marker])} s`));
		if (head.fields[markers.fields[marker]])
			lines.push(element('small', {}, head.fields[markers.fields[marker]]));
	}
	return lines;
}
