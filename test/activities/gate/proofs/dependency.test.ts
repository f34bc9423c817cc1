import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { storeReference } from '../../../../activities/gate/dependencies/reference.js';
import { checkLanding } from '../../../../activities/gate/landing.js';
import { suiteOverview } from '../../../../activities/gate/overview.js';
import { flagIds, gateOn, JUNIT, LIBRARY } from '../../../support/gate.js';
import { hasSandbox, setEnvironment } from '../../../support/sandbox.js';
import { scratch } from '../../../support/scratch.js';

const WRITE_WHEELS = `import sys, zipfile
for version in sys.argv[1:]:
    with zipfile.ZipFile(f"isbn_sample-{version}-py3-none-any.whl", "w") as wheel:
        info = f"isbn_sample-{version}.dist-info"
        wheel.writestr("isbn_sample.py", f"VERSION = {version}")
        wheel.writestr(info + "/METADATA", f"Metadata-Version: 2.1\\nName: isbn-sample\\nVersion: {version}\\n")
        wheel.writestr(info + "/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr(info + "/RECORD", "")
`;

/** Leaves pip with nothing but these versions of one package. */
function offer(...versions: string[]) {
  const wheels = scratch();
  execFileSync('python', ['-Sc', WRITE_WHEELS, ...versions], { cwd: wheels });
  setEnvironment({ PIP_NO_INDEX: '1', PIP_FIND_LINKS: wheels });
}

const manifest = (...dependencies: string[]) => ({
  'pyproject.toml': `[project]\nname = "library"\ndependencies = ${JSON.stringify(dependencies)}\n`,
});
const USES_SAMPLE = {
  'library/edition.py': 'import isbn_sample\n\n\ndef edition():\n    return isbn_sample.VERSION\n',
  'tests/test_edition.py':
    'from library.edition import edition\n\n\ndef test_edition():\n    assert edition() == 1\n',
};

describe.runIf(hasSandbox)('in the sandbox', () => {
  test('a fix gets the dependency that it needs, and so do the queue, agents and the next run', async () => {
    offer('1');
    const gate = gateOn({ ...LIBRARY, ...manifest() }, { sandbox: 'require' });
    const { project, base, scope } = gate;
    const files = { ...USES_SAMPLE, ...manifest('isbn-sample') };
    await storeReference(project, base, null);
    const head = await gate.change(files);

    const verdict = await gate.verdictOn(head);
    expect(verdict).toMatchObject({ proven: true });
    expect(flagIds(verdict)).toEqual(['dependencies-changed']);
    const landing = { project, name: 'queue', onto: base, commit: head, change: { base, head } };
    expect(await checkLanding({ ...landing, verdict }, scope)).toMatchObject({ kind: 'passed' });

    const imports = (env = {}) =>
      execFileSync('python', ['-c', 'import isbn_sample'], {
        env: { ...process.env, ...env },
        stdio: 'pipe',
      });
    imports((await suiteOverview(project, head, scope))?.env);
    expect(imports).toThrow("No module named 'isbn_sample'");

    // The user has merged the change, and has not installed it.
    const next = gateOn({ ...LIBRARY, ...files });
    await storeReference(next.project, next.base, project.stateDir);
    expect(await next.preflight()).toMatchObject({ kind: 'ready', summary: '3 tests passed' });
  });
});

test('a wider range is tested at its newest version, and one that nothing satisfies is refused', async () => {
  offer('1', '2');
  const gate = gateOn({ ...LIBRARY, 'requirements.txt': 'isbn-sample<2\n' });
  const ask = (line: string) => gate.judge({ 'requirements.txt': line }, 'dependency');

  expect(await ask('isbn-sample<3\n')).toMatchObject({
    proven: true,
    reason: expect.stringContaining('with isbn-sample 2'),
    flags: [],
  });
  expect((await ask('isbn-sample>=99\n')).reason).toContain('cannot be satisfied: isbn-sample>=99');
});

test('a machine that cannot install what base uses either does not blame the change', async () => {
  offer();
  const setup = (line: string) => ({
    'setup.py': `from setuptools import setup\n\nNEEDS = ["${line}"]\nsetup(install_requires=NEEDS)\n`,
  });
  const gate = gateOn({ ...LIBRARY, ...setup('isbn-sample') });

  await expect(gate.judge(setup('isbn-sample>=99'), 'dependency')).rejects.toThrow(
    /unrunnable: This machine cannot install isbn-sample>=99/,
  );
});

test('a dependency that is dropped can no longer be imported, nor found by its metadata', async () => {
  const uses = `from importlib import metadata, util


def test_uses():
    assert util.find_spec("pytest_randomly") or list(metadata.distributions(name="pytest-randomly"))
`;
  const gate = gateOn({ 'tests/test_uses.py': uses, ...manifest('pytest-randomly') });

  expect((await gate.judge(manifest(), 'dependency')).reason).toContain('test_uses fails');
});

test('a runner with no installer proves no dependency, and says why', async () => {
  const gate = gateOn({ ...LIBRARY, 'requirements.txt': '' }, JUNIT);

  expect((await gate.judge({ 'requirements.txt': 'pytest\n' }, 'dependency')).reason).toContain(
    'cih cannot install requirements.txt',
  );
});
