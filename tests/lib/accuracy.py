# SPDX-License-Identifier: GPL-2.0-or-later
"""Hold kperf's reading of a recording against perf's and llvm-symbolizer's.

accuracy.py symbols|stacks|lines FILE [OPTION]...

Prints "AGREEING TOTAL", and then a line for each kind of difference, with its count and an example.
KPERF and PERF name the tools, and both are given the options.
"""
import collections
import functools
import itertools
import json
import os
import re
import subprocess
import sys

FRAME = re.compile(r"\t *([0-9a-f]+) (.*?)(?: \((/.*|\[.*\])\))?")
NOT_CODE = ("[unknown]", "[stack]", "[heap]", "//anon")


class Tally:
    def __init__(self):
        self.agreeing = self.total = 0
        self.kinds, self.examples = collections.Counter(), {}

    def add(self, agrees, kind=None, example="", count=1):
        self.total += count
        self.agreeing += count * agrees
        if kind and count:
            self.note(kind, example, count)

    def note(self, kind, example, count=1):
        self.kinds[kind] += count
        self.examples.setdefault(kind, example)

    def print(self):
        print(self.agreeing, self.total)
        for kind, count in self.kinds.most_common():
            print(f"{count:8} {kind}: {self.examples[kind]}")


def run(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def read(tool, command, *options):
    return run(os.environ[tool], command, "-i", *sys.argv[2:], *options)


def samples_per_symbol(tool):
    """Maps (binary, symbol) to samples. Code without a symbol counts as '?'."""
    wide = ["-w", "20,200,4000"] if tool == "PERF" else []
    options = ["--stdio", "-q", "--no-children", "-g", "none", "-F", "sample,dso,sym", "-t", "\t"]
    samples = collections.Counter()
    for line in filter(str.strip, read(tool, "report", *options, *wide).splitlines()):
        count, binary, symbol = (cell.strip() for cell in line.split("\t"))
        samples[binary, re.sub(r"^(0x[0-9a-f]+|0+)$", "?", symbol[4:])] += int(count)
    return samples


def compare_symbols(tally):
    ours, theirs = samples_per_symbol("KPERF"), samples_per_symbol("PERF")
    tally.add(True, count=sum((ours & theirs).values()))
    for (binary, symbol), count in (ours - theirs).most_common():
        others = [name for (place, name), _ in (theirs - ours).most_common() if place == binary]
        kind = "in a PLT stub" if symbol.endswith("@plt") else f"otherwise named in {binary}"
        tally.add(False, kind, f"{symbol}, where perf has more in {', '.join(others[:3])}", count)
    tally.add(False, "read only by perf", count=max(0, sum(theirs.values()) - tally.total))


def stacks(tool):
    """For each sample, its (address, binary, symbol) frames, up to the first outside code."""
    text = read(tool, "script", "--no-inline", "-F", "tid,ip,sym,dso")
    for sample in text.split("\n\n")[:-1]:
        frames = (FRAME.fullmatch(line).group(1, 3, 2) for line in sample.split("\n")[1:])
        yield list(itertools.takewhile(lambda frame: frame[1] not in NOT_CODE, frames))


@functools.cache
def shows_addresses():
    return int(re.search(r"\d+", run(os.environ["PERF"], "version")).group()) >= 7


def is_same_frame(ours, theirs):
    """A caller's address may be its return address, or the byte before.

    perf 7 shows the address in memory, which is whole pages from the offset in the file.
    """
    distance = int(ours[0], 16) - int(theirs[0], 16)
    return ours[1] == theirs[1] and (distance % 4096 if shows_addresses() else distance) in (0, 1)


def is_contained(theirs, ours):
    rest = iter(ours)
    return all(any(is_same_frame(mine, frame) for mine in rest) for frame in theirs)


def compare_stacks(tally):
    for ours, theirs in zip(stacks("KPERF"), stacks("PERF"), strict=True):
        pairs = itertools.takewhile(lambda pair: is_same_frame(*pair), zip(ours, theirs))
        depth = len(list(pairs))
        last = ours[depth - 1][2] if depth else "the start"
        if not theirs:
            tally.note("not unwound by perf, and not counted", f"kperf has {ours[:2]}")
        elif depth == len(theirs):
            tally.add(True, "longer" if len(ours) > depth else None, f"perf stops after {last}")
        elif is_contained(theirs, ours):
            tally.add(False, "perf skips a caller", f"{ours[depth][2]}, after {last}")
        else:
            kind = "different" if len(ours) > depth else "shorter"
            tally.add(False, f"{kind} after {last}", f"{ours[depth:][:1]}, not {theirs[depth]}")


def described_addresses():
    """Maps a binary and an offset in it to (function, FILE:LINE) frames, innermost first."""
    text = read("KPERF", "script", "--inline", "--no-demangle", "-F", "ip,sym,dso,srcline")
    binaries, frames = collections.defaultdict(dict), []
    for head, place in re.findall(r"^(\t.*)\n  (.*)$", text, re.M):
        offset, name, binary = FRAME.fullmatch(head).groups()
        frames.append((name, place.removesuffix(" (inlined)")))
        if binary:
            binaries[binary][int(offset, 16)], frames = frames, []
    return {binary: found for binary, found in binaries.items() if os.path.isfile(binary)}


def symbolize(binary, offsets):
    rows = map(str.split, run("readelf", "-lW", binary).splitlines())
    loads = [[int(row[i], 16) for i in (1, 2, 4)] for row in rows if row[:1] == ["LOAD"]]
    addresses = [
        next(hex(offset - start + base) for start, base, size in loads if 0 <= offset - start < size)
        for offset in offsets
    ]
    options = ["--output-style=JSON", "--no-demangle", "--basenames", "--obj", binary]
    for line in run("llvm-symbolizer", *options, text="\n".join(addresses) + "\n").splitlines():
        frames = json.loads(line)["Symbol"]
        yield [(f["FunctionName"], f"{f['FileName']}:{f['Line']}") for f in frames]


def find_difference(ours, theirs):
    """The outermost name comes from the symbols. kperf adds scopes to a name that is not mangled."""
    if len(ours) != len(theirs):
        return "other inlined frames"
    if any(a != b and not a.endswith("::" + b) for (a, _), (b, _) in zip(ours[:-1], theirs)):
        return "other names"
    return "other lines" if any(a != b for (_, a), (_, b) in zip(ours, theirs)) else None


def compare_lines(tally):
    for binary, found in described_addresses().items():
        for (offset, ours), theirs in zip(found.items(), symbolize(binary, found), strict=True):
            if any(re.fullmatch(r".+:[1-9]\d*", place) for _, place in ours + theirs):
                kind = find_difference(ours, theirs)
                tally.add(not kind, kind, f"{binary} {offset:#x}: {ours}, not {theirs}")


result = Tally()
{"symbols": compare_symbols, "stacks": compare_stacks, "lines": compare_lines}[sys.argv[1]](result)
result.print()
