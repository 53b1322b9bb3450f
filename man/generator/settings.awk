# SPDX-License-Identifier: MIT
# Reads rows of the form ROW "variable" , "values" , "default" , "meaning" "more of it" and prints
# them in the given format, roff or markdown.

/^ *ROW/ {
	gsub(/" +"/, "")
	split($0, cell, "\"")
	variable = cell[2]
	values = cell[4]
	fallback = cell[6]
	meaning = cell[8]
	gsub(/\|/, ", ", values)
	if (format == "markdown") {
		emit("| `" variable "` | " values " | " fallback " | " meaning " |")
	} else {
		emit(".TP\n\\fB" variable "\\fP (" code(values (fallback == "" ? "" : "; default " fallback)) ")")
		emit(prose(meaning))
	}
}

END {
	printf "%s", page
}
