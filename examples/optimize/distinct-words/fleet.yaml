run_name: distinct-words
problem: .
budgets: { total_usd: 0 }
coders:
  - { id: hasher, model: none, adapter: scripted, script: hasher.json, strategy: hashing }
policies: { max_iterations: 3 }
