run_name: triangle-packing
problem: .
coders:
  - { id: grid, model: none, adapter: scripted, script: grid.json }
  - { id: mover, model: none, adapter: scripted, script: mover.json }
policies: { max_iterations: 2 }
