export { judge } from './judge.js';
export { checkLanding } from './landing.js';
export { preflight } from './preflight.js';
