# SPDX-License-Identifier: MIT
# Reads the times (column, variant, row, job, ns, distance), then the rows, and prints a Markdown table.
# Rows with no title go to the file named by points, for the plots.

function duration(ns) {
	if (!ns)
		return "-"
	if (ns >= 1e9)
		return digits(ns / 1e9) " s"
	if (ns >= 1e6)
		return digits(ns / 1e6) " ms"
	return ns >= 1e3 ? digits(ns / 1e3) " us" : digits(ns) " ns"
}

function digits(value) {
	return sprintf(value >= 99.95 ? "%.0f" : value >= 9.995 ? "%.1f" : "%.2f", value)
}

function ratio(slow, fast) {
	return slow && fast ? digits(slow / fast) "x" : "-"
}

function verdict(goal, ours, peer, limit,    met) {
	if (goal ~ /x$/) {
		if (!peer)
			return goal
		met = peer >= ours * goal
	} else if (goal ~ /L$/) {
		met = ours <= limit * goal
		goal = goal + 0 "x limit"
	} else if (goal ~ /^</) {
		met = ours < substr(goal, 2) + 0
		goal = duration(substr(goal, 2) + 0)
	} else {
		return peer && peer < ours ? "slower" : ""
	}
	return goal (met ? " met" : " short")
}

function add_row(text,    cells, i) {
	columns = split(text, cells, "\t")
	lines++
	for (i = 1; i <= columns; i++) {
		cell[lines, i] = cells[i]
		if (length(cells[i]) > width[i])
			width[i] = length(cells[i])
	}
}

function print_table(    line, i, rule, is_text) {
	for (line = 1; line <= lines; line++) {
		rule = ""
		for (i = 1; i <= columns; i++) {
			is_text = i == 1 || i > 6
			printf "| %" (is_text ? "-" : "") width[i] "s ", cell[line, i]
			rule = rule sprintf("|%" (width[i] + 1) "s%s", "", is_text ? "-" : ":")
		}
		print "|"
		gsub(/ /, "-", rule)
		if (line == 1)
			print rule "|"
	}
}

function count_in_mean(slow, fast) {
	if (slow && fast) {
		log_sum += log(slow / fast)
		ratios++
	}
}

# Sets time[] and variant[] to the best of one row at each class of distance, and at any. Sets
# place to the nearest class at which we can be compared with the most variants.
function gather(work, job,    i, field, at, seen, count) {
	split("", time)
	split("", variant)
	split("", distance)
	for (i = 1; i <= records; i++) {
		split(record[i], field)
		if (field[3] != work || field[4] != job)
			continue
		at = field[6] ? int(log(field[6] / nearest) / log(1.8)) : 0
		count[at] += !seen[at, field[2]]++
		distance[at] = field[6]
		keep_best(field, at)
		keep_best(field, "any")
	}
	place = "any"
	for (at = 0; at < 32; at++)
		if (comparable(at) && count[at] > count[place])
			place = at
}

function keep_best(field, at) {
	if (!time[field[1], at] || field[5] < time[field[1], at]) {
		time[field[1], at] = field[5]
		variant[field[1], at] = field[2]
	}
}

function comparable(at) {
	if (mode == "backends")
		return time["device", at] && time["memfd", at]
	return time["aclshmem", at] && (time["peer", at] || !time["peer", "any"])
}

BEGIN {
	printf "" >points
	if (mode == "backends")
		add_row("Work\tdevice\tmemfd\tRatio")
	else
		add_row("Work\taclshmem\tPeer\tLimit\tRatio\tLine\tGoal\tFastest peer")
}

FILENAME == ARGV[1] {
	record[++records] = $0
	if ($6 && (!nearest || $6 < nearest))
		nearest = $6
	next
}

{
	gather($1, $2)
	title = $0
	sub(/^[^ ]+ +[^ ]+ +[^ ]+ */, "", title)
	ours = time["aclshmem", place]
	peer = time["peer", place]
	limit = time["limit", place]
}

title == "" {
	split($1, parts, ":")
	print parts[1], parts[2], ours, peer ? peer : "NaN", limit ? limit : "NaN" >points
	next
}

mode == "backends" {
	device = time["device", place]
	memfd = time["memfd", place]
	add_row(title "\t" duration(device) "\t" duration(memfd) "\t" ratio(memfd, device))
	count_in_mean(memfd, device)
	next
}

{
	add_row(title "\t" duration(ours) "\t" duration(peer) "\t" duration(limit) "\t" \
		ratio(peer, ours) "\t" (place == "any" && ours ? "mixed" : duration(distance[place])) "\t" \
		(ours ? verdict($3, ours, peer, limit) : "not run") "\t" variant["peer", place])
	if ($3 ~ /^-|x$/)
		count_in_mean(peer, ours)
}

END {
	print_table()
	if (ratios)
		printf "\nGeometric mean of %d ratios: %sx\n", ratios, digits(exp(log_sum / ratios))
	else
		print "\nNo peer was run."
}
