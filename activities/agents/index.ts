export { callAgent } from './call.js';
export { checkAgents } from './check-groups.js';
