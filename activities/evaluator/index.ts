export { candidateFiles, candidateOf } from './candidate.js';
export { challenge } from './challenge.js';
export { discardCopies } from './copy.js';
export { evaluate } from './evaluate.js';
export { freezeProblem } from './freeze.js';
export { serveTrials, type TrialServer, trialsIn } from './trials.js';
