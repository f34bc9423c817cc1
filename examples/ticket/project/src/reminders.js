import { addHours } from './clock.js';

const HOURS_AHEAD = 12;

export function reminderFor(visit, patient) {
  return {
    to: patient.phone,
    text: `Your visit at ${visit.clinic} is coming up.`,
    sendAt: addHours(visit.time, -HOURS_AHEAD),
  };
}
