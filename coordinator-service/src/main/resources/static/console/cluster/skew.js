import { badge } from '../widgets.js';

/** The fullest worker's bytes over the workers' mean. */
export function skewBadge(skew) {
  return skew === undefined ? badge('unknown') : badge(`${skew.toFixed(2)}×`, skew < 1.2 ? 'good' : 'warn');
}
