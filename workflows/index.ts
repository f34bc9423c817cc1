export { improve } from './improve/improve.js';
export { team } from './improve/team.js';
export { coder } from './optimize/coder.js';
export { optimize } from './optimize/optimize.js';
export { ticket } from './ticket/ticket.js';
