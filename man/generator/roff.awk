# SPDX-License-Identifier: MIT
# Turns the text of a header's comments into man(7) markup. Everything is added to "page".

function emit(line) {
	page = page line "\n"
}

function escape(text) {
	gsub(/\\/, "\\e", text)
	return text ~ /^[.']/ ? "\\&" text : text
}

function code(text) {
	text = escape(text)
	gsub(/-/, "\\-", text)
	return text
}

# Sets each match in a font. Its first drop_first characters go; its last plain_last stay roman.
function set_in_font(text, pattern, font, drop_first, plain_last,    done, word) {
	while (match(text, pattern)) {
		word = substr(text, RSTART + drop_first, RLENGTH - drop_first - plain_last)
		done = done substr(text, 1, RSTART - 1) "\\f" font "\\%" word "\\fP"
		text = substr(text, RSTART + RLENGTH - plain_last)
	}
	return done text
}

# @argument becomes italic and function() bold.
function prose(text) {
	text = escape(text)
	gsub(/&struct /, "struct ", text)
	gsub(/&enum /, "enum ", text)
	text = set_in_font(text, "[A-Za-z_][A-Za-z0-9_]*\\(\\)", "B", 0, 2)
	return set_in_font(text, "@[A-Za-z_][A-Za-z0-9_]*", "I", 1, 0)
}

# Paragraphs, "- " lists and indented examples. The text follows a heading if after_heading is set.
function emit_text(text, after_heading,    lines, count, i, line, kind, new_paragraph) {
	count = split(text, lines, "\n")
	new_paragraph = !after_heading
	for (i = 1; i <= count; i++) {
		line = lines[i]
		if (kind == "example" && line !~ /^[ \t]/)
			emit(".EE\n.RE")
		if (line == "") {
			new_paragraph = new_paragraph || kind != ""
			kind = ""
		} else if (line ~ /^- /) {
			emit(".IP \\(bu 2\n" prose(substr(line, 3)))
			kind = "item"
		} else if (line ~ /^[ \t]/ && kind != "item") {
			if (kind != "example")
				emit(".PP\n.RS 2\n.EX")
			sub(/^  /, "", line)
			gsub(/\t/, "    ", line)
			emit(code(line))
			kind = "example"
		} else {
			if (kind == "example" || (kind == "" && new_paragraph))
				emit(".PP")
			sub(/^[ \t]+/, "", line)
			emit(prose(line))
			kind = kind == "item" ? kind : "prose"
		}
	}
	if (kind == "example")
		emit(".EE\n.RE")
}

# Gathers a "/** ... */" comment. True at its last line, with the text in "comment".
function read_comment(line) {
	if (line ~ /^\/\*\*$/) {
		in_comment = 1
		comment = ""
	} else if (in_comment && line ~ /^ \*\//) {
		in_comment = 0
		return 1
	} else if (in_comment) {
		sub(/^ \* ?/, "", line)
		comment = comment line "\n"
	} else if (line ~ /^\/\*\* .* \*\/$/) {
		comment = substr(line, 5, length(line) - 7) "\n"
		return 1
	}
	return 0
}
