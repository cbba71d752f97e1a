// SPDX-License-Identifier: GPL-2.0-or-later
// Which frames only start a program or a thread.

/**
 * @typedef {import('./profile.js').Profile} Profile
 * @typedef {import('./tree.js').CallNode} CallNode
 */

// How the names start, by runtime.
const START_UP_NAMES = new RegExp(`^(?:${[
	/_start$|__libc_start|libc_start_main|(?:__GI_)?_*clone3?$|start_thread$|ret_from_fork|kthread$/,
	/\[libstdc\+\+|execute_native_thread_routine/,
	/std::(?:__1::)?(?:thread|__thread_|__invoke|__future_base|_Function_handler)/,
	/std::(?:rt|sys|sys_common|panic|panicking)::|core::ops::function::|<std::sys::|<.* as core::ops::function::Fn/,
	/runtime\.(?:goexit|main)\b/,
	/Py_\w*Main|pymain_|_?PyRun_|pyrun_|run_mod|run_eval_code|PyEval_EvalCode|_PyEval_(?:Vector|EvalFrame)/,
	/node::(?:Start|NodeMainInstance|LoadEnvironment|Realm|builtins)|Builtins_(?:JSEntry|InterpreterEntry)/,
	/v8::(?:Function::Call|internal::Execution::|internal::\(anonymous namespace\)::Invoke)|JS:.* node:internal/,
	/ThreadJavaMain|JavaMain|jni_(?:CallStatic|invoke_static)|JavaCalls::|call_stub/,
	/thread_native_entry|Thread::call_run/,
].map(({ source }) => source).join('|')})`);

/**
 * @param {Profile} profile
 * @param {CallNode} node
 */
export const isMain = (profile, node) => /^(?!runtime\.)(?:.*[.:])?main$/.test(profile.label(node.label).name);

/**
 * By its name, or as a stripped library's code that a thread starts in, like that of std::thread.
 * @param {Profile} profile
 * @param {CallNode} node
 */
export function isStartUpCode(profile, node) {
	const { name, kind, binary } = profile.label(node.label), caller = profile.label(node.parent?.label ?? -1);

	return name === 'main' || START_UP_NAMES.test(name) ||
		kind === 'unnamed' && binary?.kind === 'library' && /^(?:start_thread|_start|__libc_start)/.test(caller.name);
}
