export { candidateFiles, candidateOf } from './candidate.js';
export { challenge } from './challenge.js';
export { discardCopies } from './copy.js';
export { evaluate } from './evaluate.js';
export { openLab } from './lab.js';
export { serveTrials, type TrialDesk, trialsIn } from './trials.js';
