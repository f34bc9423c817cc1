// Each file gets its own copy of what probes call, so that no package gains a file or a dependency.
import type { Probing, Wrap } from '../probing.js';
import type { SyntaxNode } from '../tree.js';
import { testerMethod } from './claims.js';
import { CASE, functionAround, outermostName } from './nodes.js';
import { asserts } from './testing.js';

/** After this many hits a probe stops reading the stack, and reports that any test may run it. */
const MOST_HITS = 200;
const PACKAGES = ['os', 'runtime', 'strconv', 'sync', 'sync/atomic'];

/** The caller is the folder of the package under test, a tab, and the test's function if that is known. */
const supportFor = (file: string, probes: number): string => `

var _cihLog, _cihFolder = _cihos.Getenv("CIH_PROBE_LOG"), _cihos.Getenv("PWD")
var _cihHits [${probes}]uint32
var _cihLock _cihsync.Mutex
var _cihSeen map[_cihPair]bool

type _cihPair struct {
	probe  int
	caller string
}

func _cih(probe int) int {
	if _cihatomic.LoadUint32(&_cihHits[probe]) <= ${MOST_HITS} && _cihLog != "" {
		_cihReport(probe)
	}
	return 0
}

func _cihCaller() string {
	var stack [96]uintptr
	depth, caller := _cihruntime.Callers(3, stack[:]), "?"
	for at := depth - 1; at > 0 && at > depth-8 && depth < 96; at-- {
		switch _cihruntime.FuncForPC(stack[at] - 1).Name() {
		case "runtime.main":
			caller = ""
		case "testing.tRunner", "testing.runExample":
			return _cihruntime.FuncForPC(stack[at-1] - 1).Name()
		}
	}
	return caller
}

func _cihReport(probe int) {
	pair := _cihPair{probe, "?"}
	if _cihatomic.AddUint32(&_cihHits[probe], 1) <= ${MOST_HITS} {
		pair.caller = _cihCaller()
	}
	_cihLock.Lock()
	defer _cihLock.Unlock()
	if _cihSeen[pair] {
		return
	}
	if _cihSeen == nil {
		_cihSeen = map[_cihPair]bool{}
	}
	_cihSeen[pair] = true
	if pair.caller != "" {
		pair.caller = _cihFolder + "\\t" + pair.caller
	}
	if log, err := _cihos.OpenFile(_cihLog, _cihos.O_APPEND|_cihos.O_CREATE|_cihos.O_WRONLY, 0600); err == nil {
		log.WriteString("${file}:" + _cihstrconv.Itoa(probe) + "\\t" + pair.caller + "\\n")
		log.Close()
	}
}
`;

const ownedBy = (file: string, code: string): string => code.replaceAll('_cih', `_cih${file}`);

function probe(id: string): string {
  const [file = '', index] = id.split(':');
  return ownedBy(file, `_cih(${index})`);
}

/** The runtime's own directives forbid a function to call what a probe does. */
function isRestricted({ root, line }: SyntaxNode): boolean {
  return root.children.some(
    (one) =>
      one.type === 'comment' && one.line === line - 1 && /^\/\/go:(nosplit|norace)/.test(one.text),
  );
}

export const probing: Probing = {
  statement(node, id): Wrap | 'loaded' | null {
    if (!functionAround(node) || node.type === 'comment') return 'loaded';
    if (isRestricted(node.ancestors().at(-2) ?? node)) return null;
    const colon = CASE.test(node.type) && node.tokens.find(({ type }) => type === ':');
    if (colon) return { node: colon, before: '', after: `${probe(id)};` };
    const [open, close] = node.role === 'alternative' ? '{}' : ['', ''];
    return { node, before: `${open}${probe(id)};`, after: close ?? '' };
  },
  isBranch: ({ role, parent }) =>
    role === 'right' && /^(&&|\|\|)$/.test(parent?.field('operator')?.type ?? ''),
  // A comparison has no type of its own, so it goes with any kind of boolean.
  branch(node, id) {
    const isConstant = node.ancestors().some(({ type }) => type === 'const_spec');
    return isConstant ? null : { node, before: `(${probe(id)} == 0 && `, after: ')' };
  },
  /** One under a condition, or after an expected panic, is for a failure or for rows of another kind. */
  isAssertion(statement) {
    const isOptional = ({ type, parent }: SyntaxNode): boolean =>
      type === 'if_statement' ||
      CASE.test(type) ||
      (type === 'func_literal' && testerMethod(parent?.parent?.parent ?? statement) !== 'Run');
    return (
      outermostName(statement).startsWith('Test') &&
      asserts(statement) &&
      !statement.ancestors().some(isOptional) &&
      !functionAround(statement)?.text.includes('recover()')
    );
  },
  support(root, _, file) {
    const clause = root.children.find(({ type }) => type === 'package_clause');
    if (!clause) return [];
    const imports = PACKAGES.map((path) => `_cih${path.split('/').at(-1)} "${path}"`).join('; ');
    return [
      { node: clause, before: '', after: ownedBy(file, `; import (${imports})`) },
      { node: root, before: '', after: ownedBy(file, supportFor(file, root.walk().length)) },
    ];
  },
  reportsLoading: false,
};
