// Arithmetic on ISO dates.

export const isoDate = (moment) => new Date(moment).toISOString().slice(0, 10);
export const daysBetween = (start, end) => (Date.parse(end) - Date.parse(start)) / 86_400_000;
export const dayAfter = (date) => isoDate(Date.parse(date) + 86_400_000);

export function monthsBefore(date, months) {
  const moment = new Date(date);
  return isoDate(moment.setUTCMonth(moment.getUTCMonth() - months));
}

export function quarterStart(date) {
  const moment = new Date(date);
  return isoDate(moment.setUTCMonth(Math.floor(moment.getUTCMonth() / 3) * 3, 1));
}
