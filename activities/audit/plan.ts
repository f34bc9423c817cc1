import { chooseAreas, type Demand } from '../../rules/areas/choose.js';
import { linesIn, sourcesIn } from '../../rules/areas/divide.js';
import { type Focus, focusOn } from '../../rules/areas/focus.js';
import { stateOfArea, stateOfPiece, withAudited } from '../../rules/areas/record.js';
import { signalsByArea, strongest } from '../../rules/areas/signals.js';
import { Damaged } from '../../schemas/errors.js';
import type {
  Area,
  AreaCount,
  AuditScope,
  MappedArea,
  Piece,
} from '../../schemas/improve/areas.js';
import type { BlobRef } from '../../schemas/parts.js';
import { projectOf, type RunInfo } from '../../schemas/project.js';
import type { Proof } from '../../schemas/verdict.js';
import { putBlob, readBlob } from '../../state/blobs.js';
import { readAuditRecord, storeAuditRecord } from '../../state/improve/audit-record.js';
import { readStoredIssues } from '../../state/improve/issues.js';
import { sha256 } from '../../system/sha256.js';
import { suiteMeasures } from '../gate/overview.js';
import type { Scope } from '../process/scope.js';
import { readAreas } from './read-areas.js';
import { gatherSignals } from './signals.js';

// The areas and their signals grow with the repo, so the workflow gets only names, counts and references.

export interface AuditPlan {
  /** One for each audit. */
  scopes: BlobRef[];
  /** Their areas' names; null if the repo is audited in one call. */
  areas: string[] | null;
  proofs?: Proof[];
}

async function layoutAt(
  run: RunInfo,
  head: string,
): Promise<{ areas: Area[]; focus: Focus; request: string }> {
  const areas = await readAreas(projectOf(run), head);
  const focus = focusOn(areas, run.config.focus_areas);
  const words = [run.config.brief, ...focus.topics.toSorted()].join(' ').trim().split(/\s+/);
  return { areas, focus, request: sha256(words.join(' ')).slice(0, 8) };
}

export async function focusWarnings(run: RunInfo): Promise<string[]> {
  if (run.config.focus_areas.length === 0 || run.config.audit_scope !== 'areas') return [];
  return (await layoutAt(run, run.base)).focus.unmatched.map(
    (entry) => `The focus "${entry}" names no file of any area, so the audits take it as a topic.`,
  );
}

export async function readScope(stateDir: string, ref: BlobRef): Promise<AuditScope> {
  const text = await readBlob(stateDir, ref);
  if (text === null) throw new Damaged(`${stateDir}/blobs`, `it lacks ${ref}`);
  return JSON.parse(text);
}

/** Decides which audits the next iteration makes, and stores what each is given. */
export async function planAudits(
  { run, head, demand }: { run: RunInfo; head: string; demand: Demand },
  scope: Scope,
): Promise<AuditPlan> {
  const { state_dir: stateDir, audit_scope } = run.config;
  const { subfolder } = run.target;
  const measures = await suiteMeasures(projectOf(run), head, scope);
  const { areas, focus, request } = await layoutAt(run, head);
  const record = await readAuditRecord(stateDir);
  const all = await gatherSignals(run, head, { areas, measures, lastBase: record.lastBase });
  const signals = signalsByArea(areas, all);
  const issues = await readStoredIssues(stateDir);

  const survey = {
    ...{ areas, focus, signals },
    stateOf: (piece: Piece) => stateOfPiece(piece, record, request),
    prefix: subfolder && `${subfolder}/`,
  };
  const open = demand.open.map((work) => {
    const issue = issues.find(({ fp }) => fp === work.fp);
    return issue ? { ...work, text: `${issue.title}\n${issue.body}` } : work;
  });
  const chosen = audit_scope === 'areas' ? chooseAreas(survey, { ...demand, open }) : null;

  const scopes: BlobRef[] = [];
  for (const area of chosen ?? [null]) {
    const own = area ? [...(signals.get(area) ?? []), ...(signals.get(null) ?? [])] : all;
    const pieces = area?.pieces ?? [];
    const fresh = sourcesIn(pieces.filter((piece) => survey.stateOf(piece) !== 'audited'));
    const known = sourcesIn(pieces).filter((path) => !fresh.includes(path));
    const given: AuditScope = {
      area,
      known,
      total: areas.length,
      signals: strongest(own),
      request,
    };
    scopes.push(await putBlob(stateDir, JSON.stringify(given)));
  }
  const names = chosen && areas.length > 1 ? chosen.map(({ name }) => name) : null;
  return { scopes, areas: names, proofs: measures?.proofs };
}

/** Adds what these audits have read to the record, and counts the areas of `head` against it. */
export async function recordAudits({
  run,
  head,
  read,
}: {
  run: RunInfo;
  head: string;
  read: BlobRef[];
}): Promise<AreaCount> {
  const stateDir = run.config.state_dir;
  let record = await readAuditRecord(stateDir);
  for (const ref of read) {
    const { area, request } = await readScope(stateDir, ref);
    if (area) record = withAudited(record, area, request);
  }
  if (read.length > 0) await storeAuditRecord(stateDir, record);

  const { areas, focus, request } = await layoutAt(run, head);
  const map = areas.map(
    (area): MappedArea => ({
      name: area.name,
      lines: linesIn(area.pieces),
      state: stateOfArea(area, record, request),
      inFocus: focus.within.has(area),
    }),
  );
  const left = map.filter(({ state }) => state !== 'audited');
  return {
    areas: map.length - left.length,
    total: map.length,
    never_read: left.filter(({ state }) => state === 'unread').length,
    left_in_focus: left.filter(({ inFocus }) => inFocus).length,
    map: await putBlob(stateDir, JSON.stringify(map)),
  };
}
