#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Probe generated programs, and hold the hits against their own account.

    run.py [--keep FOLDER] [--jobs N] KPERF FIRST_SEED COUNT

It needs root. The status is 1 if a hit or a value is wrong, if a program's output changes, or if
more than 2% of the functions are refused.
"""
import argparse
import collections
import concurrent.futures
import itertools
import os
import pathlib
import re
import subprocess
import sys
import tempfile

from program import Program

MOST_REFUSED = 0.02
HIT = re.compile(r":(call|return|line)(\d+)\w*: +\([^)]*\)(.*)")


def toolchains():
    """Every combination, in an order in which a few neighbours already differ in each respect."""
    every = list(itertools.product(["gcc", "clang"], ["-O0", "-O1", "-O2", "-O3", "-Os"], ["bfd", "gold", "lld"],
                                   [False, True], [False, True]))
    # lld cannot read gcc's intermediate code.
    every = [t for t in every if not (t[0] == "gcc" and t[2] == "lld" and t[3])]
    return [every[i * 37 % len(every)] for i in range(len(every))]


def build(program, seed, folder):
    compiler, level, linker, lto, collect = toolchains()[seed % len(toolchains())]
    flags = ["-g", "-w", "-fwrapv", level, f"-fuse-ld={linker}"] + ["-flto"] * lto
    flags += ["-ffunction-sections", "-Wl,--gc-sections"] * collect
    flags += ["-fno-PIE", "-no-pie"] * (seed % 3 == 0) + ["-gdwarf-4"] * (seed % 4 == 0)
    driver = {"gcc": "g++", "clang": "clang++"}[compiler] if program.is_cxx else compiler
    for name, text in program.files().items():
        (folder / name).write_text(text)
    sources = [name for name in program.files() if name != "log.h"]
    subprocess.run([driver, *flags, *sources, "-o", "program"], cwd=folder, check=True, capture_output=True)
    return " ".join([driver, *flags[3:]])


def read_account(text):
    account = collections.defaultdict(list)
    for kind, number, *values in (line.split() for line in text.splitlines()[:-1]):
        account[kind, int(number)].append([int(value) for value in values])
    return account


def read_hits(text):
    hits = collections.defaultdict(list)
    for kind, number, fields in HIT.findall(text):
        hits[kind, int(number)].append({name: int(value, 0) for name, value in re.findall(r"(\w+)=(\S+)", fields)})
    return hits


class Trial:
    def __init__(self, kperf, seed, folder):
        self.kperf, self.folder = kperf, folder
        self.program = Program(seed)
        self.title = f"seed {seed} ({build(self.program, seed, folder)})"
        self.counts = collections.Counter()
        self.faults, self.refusals = [], []

    def run(self, *command):
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=600,
                              stdin=subprocess.DEVNULL, env={**os.environ, "HOME": str(self.folder)})

    def choose(self, kind, number, place, arguments):
        """The spec with its arguments, without them, or None if it is refused."""
        bare = f"{kind}{number}={place}"
        self.counts[kind] += 1
        for spec in [f"{bare} {arguments}"] * bool(arguments) + [bare]:
            answer = self.run(self.kperf, "probe", "-x", "./program", "--max-probes", "4096", "-D", spec)
            if answer.returncode == 0:
                self.counts[f"{kind} without values"] += bool(arguments) and spec == bare
                return spec
            if answer.returncode != 1 or not answer.stderr:
                self.faults.append(f"{spec}: status {answer.returncode}: {answer.stderr}")
        self.counts[f"{kind} refused"] += 1
        self.refusals.append(answer.stderr.strip())
        return None

    def choose_all(self, account):
        specs = {}
        for function in self.program.functions:
            number = function.number
            specs["call", number] = self.choose("call", number, function.name, "a b")
            if account["return", number]:
                specs["return", number] = self.choose("return", number, f"{function.name}%return", "value=$retval")
            self.counts["function"] += 1
            self.counts["function refused"] += None in (specs["call", number], specs.get(("return", number), ""))
        for number, place in list(self.program.lines.items())[:8]:
            if account["line", number]:
                specs["line", number] = self.choose("line", number, place, "")
        return {key: spec for key, spec in specs.items() if spec}

    def compare(self, spec, wanted, hits):
        self.counts["hit"] += len(hits)
        if len(hits) != len(wanted):
            self.faults.append(f"{spec}: {len(hits)} hits for {len(wanted)}")
            return
        for index, (values, hit) in enumerate(zip(wanted, hits)):
            known = {"a": values[0], "b": values[1], "value": values[0]}
            self.counts["value"] += len(hit)
            if any(known[name] != value for name, value in hit.items()):
                self.faults.append(f"{spec}: hit {index} has {hit} for {values}")
                return

    def perform(self):
        alone = self.run("./program").stdout
        account = read_account(alone)
        specs = self.choose_all(account)
        options = [word for spec in specs.values() for word in ("--probe", spec)]
        traced = self.run(self.kperf, "trace", "-x", "./program", "--max-probes", "4096", "-m", "2048", *options,
                          "--", "sh", "-c", "exec ./program >output")
        if traced.returncode:
            self.faults.append(f"trace ended with {traced.returncode}: {traced.stderr}")
        elif (self.folder / "output").read_text() != alone:
            self.faults.append("the program's output changed")
        else:
            hits = read_hits(traced.stdout)
            for key, spec in specs.items():
                self.compare(spec, account[key], hits[key])
        return self


def try_seed(arguments, seed):
    with tempfile.TemporaryDirectory() as scratch:
        folder = pathlib.Path(arguments.keep, str(seed)) if arguments.keep else pathlib.Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        return Trial(os.path.abspath(arguments.kperf), seed, folder.resolve()).perform()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", help="leave each program in a folder of this one")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("kperf")
    parser.add_argument("first", type=int)
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    counts, faults = collections.Counter(), 0
    with concurrent.futures.ThreadPoolExecutor(arguments.jobs) as pool:
        for trial in pool.map(lambda seed: try_seed(arguments, seed), range(arguments.first, arguments.first + arguments.count)):
            counts += trial.counts
            faults += len(trial.faults)
            for line in [f"refused: {text}" for text in trial.refusals] + [f"WRONG: {text}" for text in trial.faults]:
                print(f"{trial.title}: {line}", flush=True)
    for kind in "function", "call", "return", "line":
        print(f"{kind}s: {counts[kind]}, refused: {counts[kind + ' refused']}"
              + f", without values: {counts[kind + ' without values']}" * (kind in ("call", "return")))
    print(f"programs: {arguments.count}, hits: {counts['hit']}, values: {counts['value']}, wrong: {faults}")
    return int(faults > 0 or counts["function refused"] > MOST_REFUSED * counts["function"])


if __name__ == "__main__":
    sys.exit(main())
