// SPDX-License-Identifier: GPL-2.0-or-later
// What html/profile-page.c and its parts write: the members of the line of JSON, and the stacks after it.

/**
 * @typedef {object} Head
 * @property {Side[]} sides one, or the old and the new
 * @property {Binary[]} binaries each side's hottest first
 * @property {[string, LabelKind, number, string?][]} labels name, kind, binary, and the name in any build
 * @property {number} series
 * @property {number} stacks
 * @property {number} frames
 * @property {string[][]} notes the lines of each
 * @property {TimelineHead} [timeline]
 * @property {Source} [source]
 *
 * @typedef {'function' | 'inlined' | 'unnamed' | 'thread' | 'state'} LabelKind
 * @typedef {'program' | 'library' | 'kernel' | 'JIT' | 'unknown'} BinaryKind
 * @typedef {{name: string, stableName: string, kind: BinaryKind, side: number}} Binary
 * @typedef {{tid: number, name: string, run: number, track: number}} Thread
 *
 * @typedef {object} Side
 * @property {string} file
 * @property {number} duration
 * @property {[string, string][]} facts
 * @property {SampledEvent[]} events
 * @property {Thread[]} threads
 * @property {string[][]} notes in a comparison, those of this side
 *
 * @typedef {object} SampledEvent
 * @property {string | null} name null if the other side has none like it
 * @property {number} number the same for the two of a pair
 * @property {boolean} clock whether its periods are nanoseconds
 * @property {number} resolution see event__time_resolution()
 * @property {number} hiddenPeriod by the command's filters; shares are of this too
 * @property {number} hiddenSamples
 *
 * @typedef {object} TimelineHead see timeline/timeline.h; its times count from the origin
 * @property {number} originSeconds
 * @property {number} originNanoseconds
 * @property {number} length
 * @property {boolean} isJoined of several recordings
 * @property {boolean} hasSums
 * @property {number} samples
 * @property {number} sampleLimit
 * @property {number} step
 * @property {number} spans
 * @property {number} shortestSpan
 * @property {number} markers
 * @property {number} markerStep
 * @property {{tid: number, name: string}[]} tracks
 * @property {string[]} fields
 *
 * @typedef {object} Source
 * @property {boolean} hasText
 * @property {boolean} hasInstructions
 * @property {[number, number, number][]} lines label, file and line of the frames whose numbers follow the labels'
 * @property {Annotated[]} functions their sites are numbered throughout, from 1
 * @property {{path: string, lines?: Record<number, string>}[]} files
 *
 * @typedef {object} Annotated a file or an instruction is an index, or -1
 * @property {number} label
 * @property {[number, number, number][]} sites file, line and instruction
 * @property {[number, number, number][]} blocks of its own lines: file, first line and last line
 * @property {[number, number, number][]} sampledBlocks the same of what was sampled, which may be inlined
 * @property {[string, string, number, number][]} [instructions] address, text, file and line
 * @property {string} [problem] why there are none
 *
 * @typedef {object} Stacks stack s has the labels frames[starts[s]] to frames[starts[s + 1] - 1]
 * @property {Uint32Array} frames the thread's name, any state, and then the frames from the outermost
 * @property {Uint32Array} starts
 *
 * @typedef {{samples: Float64Array, periods: Float64Array}} Weights by stack
 */

/**
 * Each is stored as how many labels it shares with the last, the number of others, those others,
 * its series, its samples and its period.
 * @param {Head} head
 * @param {import('../common/unpack.js').Varints} varints
 */
export function readStacks({ stacks: count, frames: frameCount }, varints) {
	const frames = new Uint32Array(frameCount), starts = new Uint32Array(count + 1);
	const seriesOf = new Uint32Array(count), samples = new Float64Array(count), periods = new Float64Array(count);

	for (let s = 0, end = 0; s < count; s++) {
		for (let i = 0, shared = varints.next(); i < shared; i++)
			frames[end++] = frames[starts[s - 1] + i];
		for (let others = varints.next(); others; others--)
			frames[end++] = varints.next();
		starts[s + 1] = end;
		seriesOf[s] = varints.next();
		samples[s] = varints.next();
		periods[s] = varints.next();
	}
	return { stacks: { frames, starts }, seriesOf, weights: { samples, periods } };
}

/**
 * In a page with source, a frame is stored as a function at a line. This makes each a label.
 * @param {Head} head
 * @param {Uint32Array} frames
 */
export function splitOffLines({ source, labels }, frames) {
	const lineOf = new Int32Array(source ? frames.length : 0).fill(-1);

	for (let at = 0; source && at < frames.length; at++) {
		if (frames[at] >= labels.length) {
			lineOf[at] = frames[at] - labels.length;
			frames[at] = source.lines[lineOf[at]][0];
		}
	}
	return lineOf;
}
