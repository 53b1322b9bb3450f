# SPDX-License-Identifier: MIT
# ARG1 is the folder that holds the points: work, bytes, then ns for aclshmem, peer and limit.
cd ARG1
set terminal svg size 640,380 font "sans,13" background "white"
set logscale xy
set grid
set key top left reverse Left
set xlabel "message size"
set xtics ("8" 8, "64" 64, "512" 512, "4K" 2**12, "32K" 2**15, "256K" 2**18, "2M" 2**21, \
	   "16M" 2**24, "96M" 96 * 2**20)
set style data linespoints
set linetype 1 linecolor "#0072b2" linewidth 2 pointtype 7 pointsize 0.6
set linetype 2 linecolor "#d55e00" linewidth 2 pointtype 5 pointsize 0.6
set linetype 3 linecolor "#777777" linewidth 1 pointtype 0 dashtype 2
names = "aclshmem peer limit"

set output "latency.svg"
set title "Put with signal, read by the receiver: half a round trip"
set ylabel "microseconds"
plot for [i = 1:3] "< grep '^message_ring ' points" using 2:(column(i + 2) / 2000) \
	title word(names, i)

set output "bandwidth.svg"
set title "Puts, back to back to the same place"
set ylabel "GB/s"
plot for [i = 1:3] "< grep '^put ' points" using 2:($2 / column(i + 2)) title word(names, i)
