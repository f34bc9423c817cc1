import { count } from '../../rules/text.js';
import type { AreaCount } from '../../schemas/improve/areas.js';
import type { ImproveView } from '../../schemas/view.js';

/** Null before the first audit, and in a run that audits the whole repo in one call. */
export function areaCountOf({ iterations }: ImproveView): AreaCount | null {
  return iterations.findLast(({ area_count }) => area_count)?.area_count ?? null;
}

export function describeAreas({ areas, total, never_read, left_in_focus }: AreaCount): string {
  const rest = [
    [total - areas - never_read, 'in an earlier form'],
    [never_read, 'never'],
  ].flatMap(([number, when]) => (number ? `, ${number} ${when}` : []));
  const outside = total - areas - left_in_focus;
  const focus = outside > 0 ? `; the focus leaves out ${outside} of the rest` : '';
  return `${areas} of ${count(total, 'area')} audited in their present form${rest.join('')}${focus}`;
}

/** Nothing for a repo that is one area. */
export function areaLines(view: ImproveView): string[] {
  const counted = areaCountOf(view);
  return counted && counted.total > 1 ? [`${describeAreas(counted)}.`] : [];
}
