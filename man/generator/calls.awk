# SPDX-License-Identifier: MIT
# Writes a section 3 page into "out" for each "/** names - summary ... */" of the public headers.
# The first file is those headers after cpp -dD, which has the prototypes; the rest are the headers.
# Prints "link NAME PAGE" for every call, and "family PAGE SUMMARY" for every page.

BEGIN {
	WIDTH = 72
	IDENTIFIER = "[A-Za-z_][A-Za-z0-9_]*"
	# What the capitals in a family's names stand for. The types are read from their lists.
	placeholder["BITS"] = "[0-9]+"
	placeholder["OP"] = "[a-z_]+"
}

function squeeze(text) {
	gsub(/[ \t\n]+/, " ", text)
	gsub(/^ | $/, "", text)
	return text
}

function declare(name, prototype) {
	if (!(name in prototypes))
		calls[++n_calls] = name
	if (prototypes[name] == "")
		prototypes[name] = prototype
}

function read_macro(line,    name) {
	if (match(line, "^#define " IDENTIFIER "\\("))
		declare(substr(line, 9, RLENGTH - 9), "")
	while (match(line, /[ )]F\([a-z0-9]+,/)) {
		name = substr(line, RSTART + 3, RLENGTH - 4)
		placeholder["NAME"] = placeholder["NAME"] (placeholder["NAME"] ? "|" : "") name
		line = substr(line, RSTART + RLENGTH)
	}
}

function read_prototype(text) {
	if (!sub(/^.*(__visibility__\("default"\)[^)]*\)\)|static inline) /, "", text))
		return
	gsub(/_Bool/, "bool", text)
	gsub(/ ,/, ",", text)
	gsub(/ \)/, ")", text)
	gsub(/\( /, "(", text)
	gsub(/\* /, "*", text)
	if (match(text, IDENTIFIER "\\("))
		declare(substr(text, RSTART, RLENGTH - 1), text ";")
}

# Keeps the members of each struct and enum, and each function's prototype.
function read_code(line,    piece, end) {
	while (match(line, /[;{}]/)) {
		end = substr(line, RSTART, 1)
		piece = squeeze(pending " " substr(line, 1, RSTART - 1))
		line = substr(line, RSTART + 1)
		pending = ""
		if (end == "{" && piece ~ "(struct|enum) " IDENTIFIER "$") {
			open_type = piece
			sub(/.* /, "", open_type)
			type_order[++n_types] = open_type
			types[open_type] = (piece ~ /enum / ? "enum " : "struct ") open_type " {"
		} else if (open_type) {
			sub(/,$/, "", piece)
			if (end == "}")
				gsub(/, /, ",\n    ", piece)
			if (piece != "")
				types[open_type] = types[open_type] "\n    " piece (end == ";" ? ";" : "")
			if (end == "}")
				open_type = ""
		} else {
			read_prototype(piece)
		}
	}
	pending = pending " " line
}

# The prototype that all of a family's calls fit: TYPE stands where the first and last differ.
function generalise(name, first, last,    a, b, result, word) {
	a = prototypes[first]
	b = prototypes[last]
	while (match(a, IDENTIFIER)) {
		word = substr(a, RSTART, RLENGTH)
		result = result substr(a, 1, RSTART - 1)
		a = substr(a, RSTART + RLENGTH)
		match(b, IDENTIFIER)
		result = result (word == first ? name : word == substr(b, RSTART, RLENGTH) ? word : "TYPE")
		b = substr(b, RSTART + RLENGTH)
	}
	return result a
}

function emit_prototype(prototype,    parts, count, i, line) {
	count = split(prototype, parts, ", ")
	line = parts[1]
	for (i = 2; i <= count; i++) {
		if (length(line parts[i]) + 3 > WIDTH) {
			emit(code(line ","))
			line = "        " parts[i]
		} else {
			line = line ", " parts[i]
		}
	}
	emit(code(line))
}

# Notes what NAME or BITS is in one of a name's calls. No other placeholder comes before them.
function note_value(name, call, key,    value) {
	if (!index(name, key))
		return
	value = substr(call, index(name, key))
	match(value, "^(" placeholder[key] ")")
	value = ", " substr(value, 1, RLENGTH)
	if (!index(values[key] ",", value ","))
		values[key] = values[key] value
}

# Links every call that a name stands for, and emits its prototype. Macros have none.
function emit_call(name, page_name,    pattern, key, i, first, last) {
	pattern = name
	for (key in placeholder)
		sub(key, "(" placeholder[key] ")", pattern)
	for (i = 1; i <= n_calls; i++) {
		if (calls[i] !~ "^" pattern "$")
			continue
		print "link", calls[i], page_name
		on_page[calls[i]] = 1
		note_value(name, calls[i], "NAME")
		note_value(name, calls[i], "BITS")
		first = first ? first : calls[i]
		last = calls[i]
	}
	if (!first)
		print FILENAME ": nothing declares " name >"/dev/stderr"
	else if (prototypes[first] != "")
		emit_prototype(generalise(name, first, last))
}

# The structs and enums that the page mentions so far, and those that they mention.
function emit_types(    i, name) {
	for (i = n_types; i > 0; i--) {
		name = type_order[i]
		if (name ~ /^(half|bfloat16_t)$/ || page !~ "[^A-Za-z0-9_]" name " ")
			continue
		emit(".PP\n" code(types[name]) "\n};")
	}
}

function emit_values(    keys, i) {
	split("BITS NAME", keys, " ")
	for (i = 1; i <= 2; i++)
		if (values[keys[i]] != "")
			emit(".PP\n" keys[i] " is one of " substr(values[keys[i]], 3) ".")
	if (page ~ /[ (\n]TYPE /)
		emit("TYPE is the C type of NAME.")
}

# The calls of other pages that the text mentions.
function emit_references(text,    name) {
	emit(".SH SEE ALSO")
	while (match(text, IDENTIFIER "\\(\\)")) {
		name = substr(text, RSTART, RLENGTH - 2)
		text = substr(text, RSTART + RLENGTH)
		if (name in prototypes && !(name in on_page))
			emit(".BR " name " (3),")
		on_page[name] = 1
	}
	emit(".BR aclshmem (7)")
}

function write_page(    head, body, names, count, summary, i, file) {
	i = index(comment "\n", "\n\n")
	head = squeeze(substr(comment, 1, i))
	body = substr(comment, i + 2)
	i = index(head, " - ")
	summary = substr(head, i + 3)
	head = substr(head, 1, i - 1)
	count = split(head, names, ", ")
	if (!count) {
		print FILENAME ":" FNR ": no \"names - summary\" in this comment" >"/dev/stderr"
		return
	}

	split("", values)
	split("", on_page)
	page = ""
	emit(".TH " toupper(names[1]) " 3 " date " \"" release "\" \"\"\n.nr HY 0\n.nh\n.ad l")
	emit(".SH NAME\n" head " \\- " escape(summary))
	emit(".SH SYNOPSIS\n.nf\n.B #include <" (FILENAME ~ /\/acl\// ? "acl/acl.h" : "shmem.h") ">")
	emit(".sp")
	for (i = 1; i <= count; i++)
		emit_call(names[i], names[1])
	sub(/\.sp\n$/, "", page)
	emit_types()
	emit(".fi")
	emit_values()
	if (body != "") {
		emit(".SH DESCRIPTION")
		emit_text(body, 1)
	}
	emit_references(body)

	file = out "/" names[1] ".3"
	printf "%s", page >file
	close(file)
	print "family", names[1], summary
}

FNR == NR {
	if ($0 ~ /^#/)
		read_macro($0)
	else
		read_code($0)
	next
}

read_comment($0) {
	write_page()
}
