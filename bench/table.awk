# Reads lines of "NAME figure value figure value…", one a run, and prints each crawler's medians as a Markdown table.
# shoal's NAME says which Node it ran on, as in shoal@24.
!($1 in runs) { order[++crawlers] = $1; if ($1 ~ /^shoal@/) nodes[++nodeCount] = substr($1, 7) }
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

function ratio(node, peer,    rate) {
  rate = median(peer, "pages_per_cpu_s")
  return peer ~ /^shoal@/ || !rate ? "" : sprintf("%.2f", median("shoal@" node, "pages_per_cpu_s") / rate)
}

END {
  printf "| Crawler        | Runs |  Pages | Requests | Wall s |  CPU s | Peak MB | Pages per CPU s |"
  for (n = 1; n <= nodeCount; n++) printf " shoal's ratio, Node %s |", nodes[n]
  printf "\n| -------------- | ---: | -----: | -------: | -----: | -----: | ------: | --------------: |"
  for (n = 1; n <= nodeCount; n++) printf " ---------------------: |"
  print ""
  for (c = 1; c <= crawlers; c++) {
    label = name = order[c]
    sub(/@/, ", Node ", label)
    printf "| %-14s | %4d | %6d | %8d | %6.1f | %6.1f | %7d | %15d |", label, runs[name], median(name, "pages"),
      median(name, "requests"), median(name, "wall_s"), median(name, "cpu_s"), median(name, "peak_mb"),
      median(name, "pages_per_cpu_s")
    for (n = 1; n <= nodeCount; n++) printf " %22s |", ratio(nodes[n], name)
    print ""
  }
  if (nodeCount) print ""
  for (n = 1; n <= nodeCount; n++) {
    name = "shoal@" nodes[n]
    if (!(pages = median(name, "pages"))) continue
    printf "shoal's bytes on disk a page, on Node %s: %d in the store, %d in WARC.\n", nodes[n],
      median(name, "store_bytes") / pages, median(name, "warc_bytes") / pages
  }
}
