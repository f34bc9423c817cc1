name: distinct-words
description: >
  The C program in src/ reads words from stdin, each of at most 31 letters, and prints how many
  different ones there are. There may be thousands. Make it as fast as you can. Every .c
  file in src/ is compiled, so you may add files.
candidate: src
entrypoints:
  build: cc -O2 -o distinct src/*.c
  input: "{python} -S judge.py input {seed} {stage}"
  run: ./distinct
  check: "{python} -S judge.py check {input} {output}"
score: { metric: runtime_ms, direction: minimize, repeats: 3 }
correctness: { seeds: [0, 1, 2000] }
promote_margin_pct: 10
