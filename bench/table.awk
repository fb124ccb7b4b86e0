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

function verdict(isMet) { return isMet ? "met" : "missed" }

# How many times a peer's rate shoal must reach.
BEGIN { target["wget2"] = 0.6; target["wget"] = 3; target["spider-rs"] = 4; target["Scrapy"] = 10; target["Crawlee"] = 20 }
BEGIN { MAX_PEAK_MB = 250 }

END {
  hasShoal = "shoal" in runs
  print "| Crawler   | Runs |  Pages | Requests | Wall s |  CPU s | Peak MB | Pages per CPU s | shoal's ratio | Target       |"
  print "| --------- | ---: | -----: | -------: | -----: | -----: | ------: | --------------: | ------------: | ------------ |"
  for (c = 1; c <= crawlers; c++) {
    name = order[c]
    rate = median(name, "pages_per_cpu_s")
    times = goal = ""
    if (hasShoal && name != "shoal" && rate > 0) {
      ratio = median("shoal", "pages_per_cpu_s") / rate
      times = sprintf("%.2f", ratio)
      if (name in target) goal = target[name] ", " verdict(ratio >= target[name])
    }
    printf "| %-9s | %4d | %6d | %8d | %6.1f | %6.1f | %7d | %15d | %13s | %-12s |\n", name, runs[name],
      median(name, "pages"), median(name, "requests"), median(name, "wall_s"), median(name, "cpu_s"),
      median(name, "peak_mb"), rate, times, goal
  }
  if (!hasShoal || !(pages = median("shoal", "pages"))) exit
  peak = median("shoal", "peak_mb")
  printf "\nshoal's peak memory: %d MB (target: under %d, %s).\n", peak, MAX_PEAK_MB, verdict(peak < MAX_PEAK_MB)
  printf "shoal's bytes on disk a page: %d in the store, %d in WARC.\n", median("shoal", "store_bytes") / pages,
    median("shoal", "warc_bytes") / pages
}
