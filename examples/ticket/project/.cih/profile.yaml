name: visit-reminders
domains: [reminders, patients]
# Loading the entry point parses every module, and checks that each import exists.
compile_command: node src/index.js
