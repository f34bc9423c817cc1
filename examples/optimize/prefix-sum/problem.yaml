name: prefix-sum
description: >
  prefix_sum.py reads whole numbers from stdin, separated by white space, and prints their running
  totals, one on each line. There may be thousands. Make it as fast as you can,
  with Python's standard library alone.
candidate: prefix_sum.py
entrypoints:
  input: "{python} -S judge.py input {seed} {stage}"
  run: "{python} -S {candidate}"
  check: "{python} -S judge.py check {input} {output}"
score: { metric: runtime_ms, direction: minimize, repeats: 3 }
correctness: { seeds: [7, 300] }
timeout_seconds: 60
promote_margin_pct: 10
