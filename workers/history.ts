// Apart from the errands, which come before the server starts and so do without Temporal's SDK.
export { exportHistory } from '../activities/export/export.js';
