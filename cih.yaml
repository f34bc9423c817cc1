# cih's settings for its own repo. The other tiers start servers and sandboxes, and take many minutes.
test_command: npm run test:quick
check_command: npm run lint && npm run typecheck
