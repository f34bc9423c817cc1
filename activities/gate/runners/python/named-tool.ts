const PYTEST = /\bpy\.?test\b/;
const OTHER = /\b(vitest|jest|mocha|ava|node|cargo|go test|mvnw?|gradlew?|npm|pnpm|yarn)\b/i;
const UNITTEST =
  /-m (unittest|django test)\b|\b(manage\.py|django-admin) test\b|\brun_?tests\.py\b/;

/** The tool that a `test_command` names. Null for a recipe such as `make test`. */
export function toolNamedBy(command: string | null): 'pytest' | 'unittest' | 'other' | null {
  const text = command ?? '';
  if (PYTEST.test(text)) return 'pytest';
  if (/\bjunit\b|CIH_JUNIT_DIR/i.test(text)) return 'other';
  if (UNITTEST.test(text)) return 'unittest';
  return OTHER.test(text) ? 'other' : null;
}
