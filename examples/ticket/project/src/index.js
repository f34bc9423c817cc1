export { reminderFor } from './reminders.js';
