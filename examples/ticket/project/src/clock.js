const HOUR = 60 * 60 * 1000;

export function addHours(time, hours) {
  return new Date(time.getTime() + hours * HOUR);
}

/** The hour on the patient's own clock, with minutes as a fraction. */
export function localHour(time, patient) {
  const local = addHours(time, patient.utcOffset);
  return local.getUTCHours() + local.getUTCMinutes() / 60;
}
