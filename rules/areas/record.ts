import type { Area, AreaState, AuditRecord, Piece } from '../../schemas/improve/areas.js';

// What was read is recorded by piece and not by area, since an edit can move the areas' borders.
// An audit looks for what the user asked for, so each form is recorded with a hash of that request.

function keyOf({ path, definition }: Piece): string {
  return definition ? `${path}#${definition.name}` : path;
}

export function stateOfPiece(piece: Piece, { forms }: AuditRecord, request: string): AreaState {
  const known = forms[keyOf(piece)];
  if (!known) return 'unread';
  return known.includes(`${request}:${piece.form}`) ? 'audited' : 'changed';
}

export function stateOfArea({ pieces }: Area, record: AuditRecord, request: string): AreaState {
  const states = new Set(pieces.map((piece) => stateOfPiece(piece, record, request)));
  if (states.size > 1) return 'changed';
  return [...states][0] ?? 'audited';
}

/** Earlier forms are kept, since a file returns to one when a change is declined. */
export function withAudited(record: AuditRecord, { pieces }: Area, request: string): AuditRecord {
  const forms = { ...record.forms };
  for (const piece of pieces) {
    const key = keyOf(piece);
    forms[key] = [...new Set([...(forms[key] ?? []), `${request}:${piece.form}`])];
  }
  return { ...record, forms };
}
