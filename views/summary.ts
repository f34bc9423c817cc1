export { summaryLines } from './status.js'; // MOVED
export { describeChecks } from './ticket/status.js'; // MOVED
