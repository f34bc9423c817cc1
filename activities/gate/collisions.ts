// Suites that run at once may share a port, a database or a file. What fails for that is cih's doing.
import { firstLine } from '../../rules/gate/format.js';
import { fails } from '../../rules/gate/outcomes.js';
import { withoutRandomParts } from '../../rules/gate/rows.js';
import { clip } from '../../rules/text.js';
import type { Selection, SuiteResult } from './runners/runner.js';
import { collisionNotice, runOneAtATime, type Slots, type SlotUse } from './slots.js';

export const IN_USE =
  /^.*(EADDRINUSE|(already|is) in use|already (allocated|running)|parallel \S+ is running|database is locked|SQLITE_BUSY|accessed by other users).*$/im;

/** With fewer, a test that is merely flaky would often look like a collision. */
const ROUNDS = 3;

type RunTests = (only: Selection | null, use: SlotUse) => Promise<SuiteResult>;

interface Failure {
  id: string;
  file: string;
  message?: string;
}

/** By state folder, the failures that also happen with no other suite running. */
const genuine = new Map<string, Set<string>>();

function failuresOf(result: SuiteResult): Failure[] {
  if (result.kind !== 'complete') return [{ id: 'the suite', file: '', message: result.cause }];
  const files = result.loadFailures.map(({ path, message }) => ({
    id: path || 'the suite',
    file: result.testFiles.includes(path) ? path : '',
    message,
  }));
  return [...result.tests.filter(fails), ...files];
}

const saysInUse = ({ message = '' }: Failure): boolean => IN_USE.test(message);

function keyOf({ id, message = '' }: Failure): string {
  return withoutRandomParts(`${id}\n${firstLine(message)}`);
}

function idsIn(failures: Failure[]): Set<string> {
  return new Set(failures.map(({ id }) => id));
}

/** A suspect that passes alone, and either names the conflict or fails whenever it runs twice at once. */
async function findCollision(
  suspects: Failure[],
  alone: () => Promise<Failure[]>,
  twice: () => Promise<Failure[]>,
): Promise<Failure | undefined> {
  let left = suspects;
  for (let round = 0; round < ROUNDS && left.length > 0; round++) {
    const failures = await alone();
    const [failing, inUse] = [idsIn(failures), idsIn(failures.filter(saysInUse))];
    const named = left.find((suspect) => saysInUse(suspect) && !inUse.has(suspect.id));
    if (named) return named;

    left = left.filter(({ id }) => !failing.has(id));
    const together = idsIn(left.length > 0 ? await twice() : []);
    left = left.filter(({ id }) => together.has(id));
  }
  return left[0];
}

/** Runs the tests. If they fail only because another suite was running, runs them again, alone. */
export async function withoutCollisions(
  slots: Slots,
  { only, expectFailure }: { only: Selection | null; expectFailure?: boolean },
  run: RunTests,
): Promise<SuiteResult> {
  const { project } = slots;
  const known = genuine.get(project.stateDir) ?? new Set();
  genuine.set(project.stateDir, known);
  const remember = (failures: Failure[]): Failure[] => {
    for (const failure of failures) if (!saysInUse(failure)) known.add(keyOf(failure));
    return failures;
  };

  const use: SlotUse = {};
  const result = await run(only, use);
  const failures = failuresOf(result);
  if (!use.overlapped) {
    remember(failures);
    return result;
  }
  const suspects = failures.filter((failure) =>
    expectFailure ? saysInUse(failure) : !known.has(keyOf(failure)),
  );
  if (suspects.length === 0) return result;

  const files = [...new Set(suspects.map(({ file }) => file))];
  const part = files.includes('') ? only : { files, ids: only?.ids ?? null };
  const inSlot = async (held: number): Promise<Failure[]> => failuresOf(await run(part, { held }));
  const alone = async (): Promise<Failure[]> => remember(await inSlot(0));
  const twice = async (): Promise<Failure[]> => {
    const both = [inSlot(0), inSlot(1)];
    // The slots must not be given up while one of the two still runs.
    await Promise.allSettled(both);
    return (await Promise.all(both)).flat();
  };

  return slots.withAll(async () => {
    if ((await collisionNotice(project)) === null) {
      const collision = await findCollision(suspects, alone, twice);
      if (!collision) return result;
      const { id, message = '' } = collision;
      const why = firstLine(IN_USE.exec(message)?.[0] ?? message);
      await runOneAtATime(project, `${clip(id, 200)} (${why})`);
    }
    return run(only, { held: 0 });
  });
}
