name: triangle-packing
description: >
  Place 23 circles, of any sizes, in the triangle with corners (0, 0), (1, 0) and (0, 1), so that
  the sum of their radii is as large as possible. They may touch each other and the sides, but
  not cross them by more than 1e-9. pack.py reads the number of circles from stdin, and prints
  "x y radius" for each. It has five seconds and Python's standard library, and must give the
  same answer every time.
candidate: pack.py
entrypoints:
  input: "{python} -S judge.py input {seed}"
  run: "{python} -S {candidate}"
  check: "{python} -S judge.py check {input} {output} {tolerance}"
score: { metric: sum_of_radii, direction: maximize, repeats: 4 }
correctness: { seeds: [1], tolerance: 1.0e-9 }
timeout_seconds: 5
promote_margin_pct: 0.1
strategies:
  - construct a good arrangement directly
  - improve an arrangement by numerical search
