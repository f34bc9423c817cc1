import { BadInput } from '../../schemas/errors.js';

export interface Diagnosis {
  name: string;
  /** Only `failed` keeps a run from starting. */
  status: 'ok' | 'warning' | 'failed';
  detail: string;
}

/** Runs a check that returns its detail, or throws BadInput. */
export async function diagnose(
  name: string,
  check: () => Promise<string>,
  otherwise: Diagnosis['status'] = 'failed',
): Promise<Diagnosis> {
  try {
    return { name, status: 'ok', detail: await check() };
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    return { name, status: otherwise, detail: error.message };
  }
}
