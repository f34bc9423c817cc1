run_name: prefix-sum
problem: .
budgets: { total_usd: 0 }
coders:
  - { id: hasty, model: none, adapter: scripted, script: hasty.json, strategy: do less work }
  - {
      id: careful,
      model: none,
      adapter: scripted,
      script: careful.json,
      strategy: a better algorithm,
    }
policies: { max_iterations: 2 }
