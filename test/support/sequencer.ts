import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Each project's files stay together, since a worker is reused only within one project. */
const PROJECTS = ['integration', 'activities', 'workflows', 'quick'];

/** The files that take longest, or mostly wait. One that began late would run on alone. */
const FIRST = [
  /\/test\/package\/tarball\.|\/gate\/(judge|runners\/verdicts)\./,
  /\/test\/e2e\//,
  /\/test\/(workers\/|activities\/(gate\/|attempt\.|git\/shrink\.)|cli\/ui\.)/,
  /./,
];

function rankOf({ moduleId, project }: TestSpecification) {
  const rank = FIRST.findIndex((slow) => slow.test(moduleId));
  return PROJECTS.indexOf(project.name) * FIRST.length + rank;
}

export class SlowestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).sort((one, other) => rankOf(one) - rankOf(other));
  }
}
