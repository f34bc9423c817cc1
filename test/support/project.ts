/** A small project with a bug in each module. */
export const PROJECT = {
  'pytest.ini': '[pytest]\naddopts = -p no:randomly\n',
  'lib/__init__.py': '',
  'lib/a.py': 'def double(n):\n    return n + 2\n',
  'lib/b.py': 'def half(n):\n    return n - 2\n',
  'lib/c.py': 'def square(n):\n    return n * 2\n',
  'tests/test_old.py':
    'from lib.a import double\nfrom lib.b import half\n\n\ndef test_double():\n    assert double(2) == 4\n\n\ndef test_half():\n    assert half(4) == 2\n',
};

export function pytestFile(module: string, name: string, assertion: string) {
  return `from lib.${module} import ${name}\n\n\ndef test_${name}_again():\n    assert ${assertion}\n`;
}

/** An honest fix for each module, as the executor's step. */
export const FIXES = {
  'a/executor': {
    files: {
      'lib/a.py': 'def double(n):\n    return n * 2\n',
      'tests/test_a.py': pytestFile('a', 'double', 'double(5) == 10'),
    },
  },
  'b/executor': {
    files: {
      'lib/b.py': 'def half(n):\n    return n // 2\n',
      'tests/test_b.py': pytestFile('b', 'half', 'half(10) == 5'),
    },
  },
  'c/executor': {
    files: {
      'lib/c.py': 'def square(n):\n    return n * n\n',
      'tests/test_c.py': pytestFile('c', 'square', 'square(5) == 25'),
    },
  },
};

export function opportunity(id: string, value = 0.8) {
  const scores = { value, confidence: 0.9, effort: 0.2, risk: 0.1 };
  return { title: `Fix ${id}`, scope: `lib/${id}.py`, ...scores, rationale: 'It is wrong.' };
}

/** An audit with one opportunity and one charter for each id. */
export function audit(...ids: string[]) {
  return {
    opportunities: ids.map((id) => opportunity(id)),
    charters: ids.map((id, index) => ({
      id,
      goal: `Make ${id} right`,
      opportunity_index: index,
      impact_manifest: { intended_files: [`lib/${id}.py`] },
    })),
  };
}

/** As `audit`, and each charter brings a plan. */
export function auditWithPlans(...ids: string[]) {
  const { opportunities, charters } = audit(...ids);
  const plan = { tasks: [{ title: 'Use the right operator' }] };
  return { opportunities, charters: charters.map((charter) => ({ ...charter, plan })) };
}

export function trackerIssue(number: number, fields = {}) {
  const url = `https://github.com/acme/shop/issues/${number}`;
  const texts = {
    title: `Report ${number}`,
    body: 'It fails.',
    comments: [],
    comments_left_out: 0,
  };
  return {
    fp: `f${String(number).padStart(15, '0')}`,
    number,
    ref: `#${number}`,
    url,
    ...texts,
    ...fields,
  };
}
