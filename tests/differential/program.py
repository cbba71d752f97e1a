# SPDX-License-Identifier: GPL-2.0-or-later
"""Random C and C++ programs that give their own account of what they did.

A program prints "call ID A B" for each call of function fID, "return ID VALUE" for each return and
"line ID" each time that a marked line runs. A function notes its calls through a helper, by stores
of its own, or not at all: then its callers do, and it may start with a loop or end in a tail call.
"""
import random
from dataclasses import dataclass

TYPES = ["int", "long", "unsigned", "short", "unsigned char", "long long"]
LINKAGES = ["static", "static", "static inline", "static inline __attribute__((always_inline))",
            "static __attribute__((noinline))", "", "", "__attribute__((noinline))"]
FUNCTIONS = 14

HEADER = """\
#ifdef __cplusplus
extern "C" {
#endif
struct entry { long kind, a, b; };
extern volatile struct entry entries[];
extern volatile long used, sink, few, many;
extern int shared;
void note(long kind, long a, long b);
void print_notes(void);
#ifdef __cplusplus
}
#endif
#define NOTE(k, x, y) do { long at = used++; entries[at].kind = (k); entries[at].a = (x); entries[at].b = (y); } while (0)
"""

LOG = """\
#include <stdio.h>
#include "log.h"
volatile struct entry entries[1 << 20];
volatile long used, sink, few = 3, many = 11;
int shared;
__attribute__((noinline)) void note(long kind, long a, long b) { NOTE(kind, a, b); }
void print_notes(void)
{
	static const char *const kinds[] = { "call", "return", "line" };
	for (long i = 0; i < used; i++)
		printf("%s %ld %ld %ld\\n", kinds[entries[i].kind / 1000], entries[i].kind % 1000, entries[i].a, entries[i].b);
	printf("total %ld %d\\n", sink, shared);
}
"""


@dataclass
class Function:
    number: int
    file: int
    linkage: str
    types: tuple
    style: str  # who notes its calls: "helper", "stores" or "caller"
    cost: int = 1  # at most this many calls come of one
    throws: bool = False

    @property
    def name(self):
        return f"f{self.number}"

    @property
    def head(self):
        return f"long {self.name}({self.types[0]} a, {self.types[1]} b)"


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.is_cxx = self.random.random() < 0.4
        self.suffix = ".cc" if self.is_cxx else ".c"
        self.functions = []
        self.lines = {}  # by mark: FILE:LINE
        self.texts = [['#include "log.h"'], ['#include "log.h"']]
        self.variables = 0
        for number in range(FUNCTIONS):
            self.add_function(number)
        self.add_unused()
        self.add_main()

    def files(self):
        texts = {f"part{i}{self.suffix}": "\n".join(text) + "\n" for i, text in enumerate(self.texts)}
        return {"log.h": HEADER, "log.c": LOG, **texts}

    def put(self, depth, text):
        self.texts[self.file].append("\t" * depth + text)

    def fresh(self, stem):
        self.variables += 1
        return f"{stem}{self.variables}"

    def value(self, names):
        name, pick = self.random.choice(names), self.random.randrange(6)
        number = self.random.randrange(-9, 40)
        return [name, name, str(number), f"{name} + {number}", f"{name} ^ few", f"{name} * 3"][pick]

    def note(self, depth, style, kind, a="0", b="0"):
        self.put(depth, f"{'NOTE' if style == 'stores' else 'note'}({kind}, {a}, {b});")

    def callees(self, turns, may_throw=True):
        return [f for f in self.functions if (f.file == self.file or "static" not in f.linkage)
                and f.cost * turns <= self.budget and (may_throw or not f.throws)]

    def call(self, depth, names, turns, callee):
        self.current.cost += callee.cost * turns
        self.budget -= callee.cost * turns
        catches = callee.throws and (self.current.number < 0 or self.random.random() < 0.5)
        self.current.throws |= callee.throws and not catches
        arguments = [self.value(names), self.value(names)]
        if catches:
            self.put(depth, "try {")
        inner = depth + catches
        if callee.style == "caller":
            first, second, result = self.fresh("x"), self.fresh("y"), self.fresh("z")
            self.put(inner, f"{callee.types[0]} {first} = {arguments[0]};")
            self.put(inner, f"{callee.types[1]} {second} = {arguments[1]};")
            self.note(inner, "helper", callee.number, first, second)
            self.put(inner, f"long {result} = {callee.name}({first}, {second});")
            self.note(inner, "helper", 1000 + callee.number, result)
            self.put(inner, f"r += {result} & 0xff;")
        elif "static" not in callee.linkage and self.random.random() < 0.2:
            pointer = self.fresh("p")
            self.put(inner, f"long (*volatile {pointer})({', '.join(callee.types)}) = {callee.name};")
            self.put(inner, f"r += {pointer}({', '.join(arguments)}) & 0xff;")
        else:
            self.put(inner, f"r += {callee.name}({', '.join(arguments)}) & 0xff;")
        if catches:
            self.put(depth, "} catch (int thrown) {")
            self.put(inner, "r += thrown;")
            self.put(depth, "}")

    def leave(self, depth, value):
        if self.current.style != "caller":
            result = self.fresh("result")
            self.put(depth, f"long {result} = {value};")
            self.note(depth, self.current.style, 1000 + self.current.number, result)
            value = result
        self.put(depth, f"return {value};")

    def nested(self, depth, head, names, turns, ending=None):
        self.put(depth, head + " {")
        self.statements(depth + 1, names, turns, self.random.randint(1, 2))
        if ending:
            self.put(depth + 1, ending)
        self.put(depth, "}")

    def condition(self, names):
        return f"({self.random.choice(names)} + few) % {self.random.randint(2, 4)} == {self.random.randint(0, 1)}"

    def statement(self, depth, names, turns):
        kinds = ["call"] * 4 + ["mark", "mark", "sum", "store", "atomic"]
        kind = self.random.choice(kinds + (["loop", "loop", "if", "if", "switch", "leave"] if depth < 3 else []))
        callees = self.callees(turns)
        if kind == "call" and callees:
            self.call(depth, names, turns, self.random.choice(callees[-6:]))
        elif kind == "mark":
            self.lines[len(self.lines)] = f"part{self.file}{self.suffix}:{len(self.texts[self.file]) + 1}"
            self.note(depth, self.random.choice(["helper", "stores"]), 2000 + len(self.lines) - 1)
        elif kind == "loop":
            index = self.fresh("i")
            limit, most = self.random.choice([("2", 2), ("4", 4), ("few", 3), ("many", 11)])
            head = f"for (int {index} = 0, {index}_end = {limit}; {index} < {index}_end; {index}++)"
            self.nested(depth, head, names + [index], turns * most)
        elif kind == "if":
            self.nested(depth, f"if ({self.condition(names)})", names, turns)
            if self.random.random() < 0.4:
                self.nested(depth, "else", names, turns)
        elif kind == "switch":
            self.put(depth, f"switch (({self.random.choice(names)} + few) & 7) {{")
            for case in range(self.random.randint(2, 6)):
                self.nested(depth + 1, f"case {case}:", names, turns, "break;" if self.random.random() < 0.8 else None)
            self.put(depth, "}")
        elif kind == "leave" and self.current.number >= 0:
            self.put(depth, f"if ({self.condition(names)}) {{")
            if self.is_cxx and self.random.random() < 0.4:
                self.current.throws = True
                self.put(depth + 1, f"throw {self.random.randint(1, 9)};")
            else:
                self.leave(depth + 1, f"r + {self.random.randint(1, 99)}")
            self.put(depth, "}")
        elif kind == "atomic":
            self.put(depth, "__atomic_fetch_add(&shared, 1, __ATOMIC_SEQ_CST);")
        elif kind == "store":
            self.put(depth, f"sink = {self.value(names)};")
        else:
            self.put(depth, f"r = (r * {self.random.randint(2, 9)} + {self.value(names)}) % 1009;")

    def statements(self, depth, names, turns, count):
        for _ in range(count):
            self.statement(depth, names, turns)

    def add_opening(self, function):
        """What a function does first when it does not note its call, so that the call is not removed."""
        pick = self.random.randrange(4)
        if pick == 0:
            self.put(1, "do")
            self.put(2, f"sink += {function.number + 1};")
            self.put(1, "while (sink & 3 && sink & 16);")
            self.put(1, "sink = 1;")
        elif pick == 1:
            self.put(1, f"__atomic_fetch_add(&shared, {function.number + 2}, __ATOMIC_SEQ_CST);")
        else:
            self.put(1, f"sink = a + {function.number};")

    def add_function(self, number):
        function = Function(number, self.random.randrange(2), self.random.choice(LINKAGES),
                            (self.random.choice(TYPES), self.random.choice(TYPES)),
                            self.random.choice(["helper", "helper", "stores", "caller"]))
        self.current, self.file, self.budget = function, function.file, 40
        if "static" not in function.linkage:
            self.texts[1 - function.file].append(function.head + ";")
        self.put(0, f"{function.linkage} {function.head}".strip())
        self.put(0, "{")
        if function.style == "caller":
            self.add_opening(function)
        else:
            self.note(1, function.style, number, "a", "b")
        self.put(1, "long r = a + b;")
        self.statements(1, ["a", "b", "r"], 1, self.random.choice([0, 1, 1, 2, 3, 4]))
        tail = [f for f in self.callees(1) if f.style != "caller"]
        if function.style == "caller" and tail and self.random.random() < 0.6:
            callee = self.random.choice(tail)
            function.cost += callee.cost
            function.throws |= callee.throws
            self.put(1, f"return {callee.name}(r, b);")
        elif function.style != "caller" and "always" not in function.linkage and self.random.random() < 0.1:
            function.cost *= 4
            self.put(1, "if (a > 0 && a < 4)")
            self.put(2, f"r += {function.name}(a - 1, b) & 0xff;")
            self.leave(1, "r")
        else:
            self.leave(1, "r")
        self.put(0, "}")
        self.functions.append(function)

    def add_unused(self):
        """A large function that nothing calls, for --gc-sections to drop with its inlined copies."""
        self.current, self.file, self.budget = Function(-1, 0, "", (), "caller"), 0, 10000
        self.put(0, "long unused(long a)\n{\n\tlong r = 0;".replace("\n", " "))
        for callee in self.callees(1) * 2:
            self.put(1, "sink ^= a;" * 60)
            self.call(1, ["a", "r"], 1, callee)
        self.put(1, "return r;")
        self.put(0, "}")

    def add_main(self):
        for self.file in range(2):
            self.current, self.budget = Function(-1, self.file, "", (), "caller"), 10000
            self.put(0, f"long run{self.file}(long a)")
            self.put(0, "{")
            self.put(1, "long r = 0;")
            for callee in self.functions:
                if callee.file == self.file:
                    self.call(1, ["a", "r"], 1, callee)
            self.budget = 100
            self.statements(1, ["a", "r"], 1, 3)
            self.put(1, "return r;")
            self.put(0, "}")
        self.put(0, "long run0(long a);")
        self.put(0, "int main(void)")
        self.put(0, "{")
        self.put(1, "for (long i = 0; i < few; i++)")
        self.put(2, "sink = run0(i), sink = run1(i + 1);")
        self.put(1, "print_notes();")
        self.put(0, "}")
