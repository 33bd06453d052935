// How the console writes its own figures. Values from a query never pass through here.

const WHOLE = new Intl.NumberFormat('en');
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

/** The API leaves out a figure that it could not measure. */
const UNKNOWN = 'unknown';

export const number = (value) => value === undefined ? UNKNOWN : WHOLE.format(value);

export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? '' : 's'}`;

export const moment = (instant) => MOMENT.format(new Date(instant));

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Joins the parts that are not empty. */
export const dotted = (...parts) => parts.filter(Boolean).join(' · ');

export function bytes(size) {
  if (size === undefined) {
    return UNKNOWN;
  }
  const unit = size < 1000 ? 0 : Math.min(4, Math.floor(Math.log10(size) / 3));
  return unit === 0 ? `${Math.round(size)} B` : `${(size / 1000 ** unit).toFixed(1)} ${'kMGT'[unit - 1]}B`;
}

export function duration(millis) {
  if (millis === 0) {
    return '0 ms';
  }
  if (millis < 1000) {
    return `${millis.toFixed(millis < 1 ? 2 : millis < 10 ? 1 : 0)} ms`;
  }
  const seconds = Math.floor(millis / 1000);
  if (seconds < 60) {
    return `${(millis / 1000).toFixed(1)} s`;
  }
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
