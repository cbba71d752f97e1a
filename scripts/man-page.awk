# SPDX-License-Identifier: GPL-2.0-or-later
# Turn a page of the manual into man(7), so that installing kperf needs no further package.
#
#   awk -f man-page.awk -v name=kperf-record -v version=1.0 Documentation/kperf-record.md
#
# It knows the Markdown that the pages use: headings, paragraphs, code, tables, definitions, lists of
# one level, `code`, *italics*, **bold** and links, of which the text is kept.

# Text that roff prints as it is. In code, it must not make quotes and hyphens typographic either.
function literal(text, is_code,    out, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		out = out (c == "\\" ? "\\e" : is_code && c in CODE ? CODE[c] : c)
	}
	return out
}

function in_font(font, text) { return "\\f" font text "\\fR" }

function inline(text,    out, mark, end) {
	while (match(text, /`+|\*+|\[[^][]*\]\([^)]*\)|\\[][\\`*_<>|#]/)) {
		out = out literal(substr(text, 1, RSTART - 1))
		mark = substr(text, RSTART, RLENGTH)
		text = substr(text, RSTART + RLENGTH)
		if (mark ~ /^\\/) {
			out = out literal(substr(mark, 2))
		} else if (mark ~ /^\[/) {
			out = out inline(substr(mark, 2, index(mark, "](") - 2))
		} else if (!(end = index(text, mark)) || (mark ~ /\*/ && text ~ /^ /)) {
			out = out mark
		} else {
			if (mark ~ /`/)
				out = out in_font("B", literal(substr(text, 1, end - 1), 1))
			else
				out = out in_font(mark == "*" ? "I" : "B", inline(substr(text, 1, end - 1)))
			text = substr(text, end + length(mark))
		}
	}
	return out literal(text)
}

# A line that starts with a dot or a quote would be a request.
function put(line) { print (line ~ /^[.']/ ? "\\&" : "") line }

function flush_text() {
	if (text == "")
		return
	print request
	put(inline(text))
	text = ""
}

function start_text(new_request, line) {
	flush_text()
	request = new_request
	text = line
}

function end_block() {
	flush_text()
	if (block == "code")
		print ".EE\n.RE"
	if (block == "table")
		print ".TE"
	block = ""
	blanks = 0
}

function code_line(line) {
	if (block != "code") {
		end_block()
		print ".PP\n.RS " (in_item ? 8 : 4) "\n.EX"
		block = "code"
	}
	for (; blanks; blanks--)
		print ""
	put(literal(line, 1))
}

function table_row(line,    cells, cell, count, i, is_heading, format) {
	gsub(/\\\|/, "\001", line)
	count = split(line, cells, "|") - 1
	if (block != "table") {
		end_block()
		for (i = 2; i <= count; i++)
			format = format (i == count ? "lx." : i == 2 ? "l " : "lw(12n) ")
		print ".PP\n.TS\nallbox;\n" format
		block = "table"
		is_heading = 1
	}
	for (i = 2; i <= count; i++) {
		gsub(/^ +| +$/, "", cells[i])
		gsub(/\001/, "|", cells[i])
		cell = "\\&" (is_heading ? in_font("B", inline(cells[i])) : inline(cells[i]))
		# One word widens its column, and several are wrapped.
		printf "%s%s", (cell ~ / / ? "T{\n" cell "\nT}" : cell), (i < count ? "\t" : "\n")
	}
}

BEGIN {
	CODE["-"] = "\\-"; CODE["'"] = "\\(aq"; CODE["`"] = "\\(ga"; CODE["^"] = "\\(ha"; CODE["~"] = "\\(ti"
	print "'\\\" t\n.\\\" -*- coding: utf-8 -*-"
	printf ".TH \"%s\" \"1\" \"\" \"kperf %s\" \"kperf manual\"\n.nh\n.ad l\n", name, version
}

NR == 1 && /^# / { next }
/^```/ { end_block(); is_fenced = !is_fenced; in_item = 0; next }
is_fenced { code_line($0); next }
/^$/ {
	if (block == "code") blanks++; else end_block()
	next
}
text == "" && in_item && /^      / { code_line(substr($0, 7)); next }
text == "" && /^    / { in_item = 0; code_line(substr($0, 5)); next }
block == "code" { end_block() }
/^###? / {
	end_block()
	in_item = 0
	print ($1 == "##" ? ".SH " : ".SS ") inline(substr($0, length($1) + 2))
	next
}
/^\|[-|:]+\|$/ { next }
text == "" && /^\|/ { in_item = 0; table_row($0); next }
# The lines so far were the term.
/^: / {
	if (request == ".PP" && text != "") {
		request = ".TP 4"
		flush_text()
		request = ".\\\""
		text = substr($0, 3)
	} else {
		start_text(".IP \"\" 4", substr($0, 3))
	}
	in_item = 1
	next
}
(text == "" || in_item) && /^(-|[0-9]+\.) / {
	start_text(".IP " ($1 == "-" ? "\\(bu" : $1) " 4", substr($0, length($1) + 2))
	in_item = 1
	next
}
{
	in_item = in_item && (text != "" || /^ /)
	sub(/^ +/, "")
	if (text == "") start_text(in_item ? ".IP \"\" 4" : ".PP", $0); else text = text " " $0
}
END { end_block() }
