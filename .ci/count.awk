# Adds up ava's summaries into "N passed, N failed", and fails unless tests ran and none failed.
# `status` is the exit status of the whole run, which also covers installing, lint and the build.
{ gsub(/\033\[[0-9;]*m/, "") }
# After a failure ava gives no count of those that passed.
/^  ✔ / { ticks++ }
/^  [0-9]+ tests? passed$/ { passed += $1; ticks = 0 }
/^Testing on Node / { passed += ticks; ticks = 0 }
/^  [0-9]+ (tests?|hooks?) failed$/ { failed += $1 }
/^  [0-9]+ (uncaught exceptions?|unhandled rejections?)$/ { failed += $1 }
/^  [0-9]+ tests? remained pending after a timeout$/ { failed += $1 }
END {
  passed += ticks
  if (failed == 0 && (status != 0 || passed == 0)) failed = 1
  printf "%d passed, %d failed\n", passed, failed
  exit failed > 0
}
