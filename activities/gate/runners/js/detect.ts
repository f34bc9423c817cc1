import { JUNIT_FOLDER_VARIABLE } from '../junit/reports.js';
import type { PackageView } from '../runner.js';
import { findCall, JS_TOOLS, type JsTool } from './call.js';
import { fansOut, isCheck, type Manifest, manifestFrom, stepsOf } from './script.js';

const CONFIG_FILES: Partial<Record<JsTool, string>> = { mocha: '.mocharc.' };
/** These run mocha's tests somewhere other than in Node. */
const IN_A_BROWSER =
  /\b(karma|wtr|web-test-runner|cypress|playwright|wdio|vscode|hardhat|electron)/;
const TEST_FILE = /([._-](test|spec)|(^|\/)(test|tests?\/[^/]*))\.[cm]?[jt]s$/;
const FILES_READ = 5;
const DEEPEST_PACKAGE = 3;

function onlyFansOut({ scripts }: Manifest): boolean {
  return stepsOf('npm test', scripts).some(
    (step) => fansOut(step) && !isCheck(step) && !/\b(build|lint)\S*$/.test(step.text),
  );
}

function dependsOn({ dependencies, devDependencies }: Manifest, tool: JsTool): boolean {
  return tool in { ...dependencies, ...devDependencies };
}

async function importsNodeTest({ files, read }: PackageView): Promise<boolean> {
  for (const file of files.filter((path) => TEST_FILE.test(path)).slice(0, FILES_READ))
    if (/['"]node:test['"]/.test((await read(file)) ?? '')) return true;
  return false;
}

/** A workspace's root that runs tests itself has its own settings for the package's. */
async function isInstalledAbove(tool: JsTool, { read }: PackageView): Promise<boolean> {
  for (let depth = 1; depth <= DEEPEST_PACKAGE; depth++) {
    const root = manifestFrom(await read(`${'../'.repeat(depth)}package.json`));
    if (dependsOn(root, tool)) return onlyFansOut(root);
  }
  return false;
}

export async function detects(tool: JsTool, view: PackageView): Promise<boolean> {
  const { files, read, settings } = view;
  const text = await read('package.json');
  const manifest = manifestFrom(text);
  if (settings.test_command?.includes(JUNIT_FOLDER_VARIABLE)) return false;
  const call = findCall(tool, manifest, settings);
  if (call)
    return settings.test_command === null
      ? call.isFirst
      : !call.step.includes(JUNIT_FOLDER_VARIABLE);

  const callsAnother = JS_TOOLS.some((other) => findCall(other, manifest, settings));
  if (settings.test_command !== null || callsAnother || onlyFansOut(manifest)) return false;
  if (tool === 'node') return text !== null && importsNodeTest(view);
  if (tool === 'mocha' && IN_A_BROWSER.test(manifest.scripts?.test ?? '')) return false;
  return (
    dependsOn(manifest, tool) ||
    files.some((file) => file.startsWith(CONFIG_FILES[tool] ?? `${tool}.config.`)) ||
    (!manifest.scripts?.test && isInstalledAbove(tool, view))
  );
}
