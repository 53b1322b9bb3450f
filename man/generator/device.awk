# SPDX-License-Identifier: MIT
# Prints the kernel-doc comments of the uapi header as subsections of a man page.

function emit_comment(    lines, count, i, title) {
	count = split(comment, lines, "\n")
	title = lines[1]
	sub(/^DOC: /, "", title)
	emit(".SS " code(title))
	for (i = 2; i <= count && lines[i] != ""; i++) {
		if (match(lines[i], /^@[A-Za-z0-9_]+: /)) {
			emit(".TP\n.I " substr(lines[i], 2, RLENGTH - 3))
			lines[i] = substr(lines[i], RLENGTH + 1)
		}
		sub(/^ +/, "", lines[i])
		emit(prose(lines[i]))
	}
	emit_text(substr(comment, index(comment "\n", "\n\n") + 2), i == 2)
}

read_comment($0) {
	emit_comment()
}

END {
	printf "%s", page
}
