import { JOBS } from './jobs.js';

export * from './jobs.js'; // MOVED

export const configSchemas = {
  improve: JOBS.improve.config,
  optimize: JOBS.optimize.config,
  ticket: JOBS.ticket.config,
};
