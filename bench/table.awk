# Reads lines of "NAME figure value figure value…", one a run, and prints each crawler's medians as a Markdown table.
!($1 in runs) { order[++crawlers] = $1 }
{ runs[$1]++; for (i = 2; i < NF; i += 2) values[$1, $i, runs[$1]] = $(i + 1) + 0 }

function median(name, figure,    count, sorted, i, j, value) {
  count = runs[name]
  for (i = 1; i <= count; i++) {
    value = values[name, figure, i]
    for (j = i; j > 1 && sorted[j - 1] > value; j--) sorted[j] = sorted[j - 1]
    sorted[j] = value
  }
  return (sorted[int((count + 1) / 2)] + sorted[int(count / 2) + 1]) / 2
}

END {
  print "| Crawler |  Pages | Requests | Wall s |  CPU s | Peak MB | Pages per CPU s | Times wget |"
  print "| ------- | -----: | -------: | -----: | -----: | ------: | --------------: | ---------: |"
  wget = median("wget", "pages_per_cpu_s")
  for (c = 1; c <= crawlers; c++) {
    name = order[c]
    rate = median(name, "pages_per_cpu_s")
    printf "| %-7s | %6d | %8d | %6.1f | %6.1f | %7d | %15d | %10.1f |\n", name, median(name, "pages"),
      median(name, "requests"), median(name, "wall_s"), median(name, "cpu_s"), median(name, "peak_mb"), rate,
      wget ? rate / wget : 0
  }
}
