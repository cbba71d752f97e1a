# SPDX-License-Identifier: GPL-2.0-or-later
"""Keep CPython, or a compiler, busy for some seconds of CPU time.

busy.py SECONDS                    work in the interpreter
busy.py SECONDS COMMAND... -- FILE...   run the command on one file after another
"""
import ast
import difflib
import itertools
import json
import os
import re
import subprocess
import sys
import zlib


def interpret():
    with open(difflib.__file__, encoding="utf-8") as file:
        text = file.read()
    words = re.findall(r"\w+", text)
    ast.dump(ast.parse(text))
    json.loads(json.dumps({word: sorted(word) for word in words}, indent=1))
    difflib.SequenceMatcher(None, words[:1500], words[500:2000]).ratio()
    zlib.compress(" ".join(sorted(words, key=str.lower)).encode())


def main(seconds, *rest):
    split = rest.index("--") if rest else 0
    files = itertools.cycle(rest[split + 1 :])
    while sum(os.times()[:4]) < float(seconds):
        if rest:
            subprocess.run([*rest[:split], next(files)], check=True)
        else:
            interpret()


main(*sys.argv[1:])
