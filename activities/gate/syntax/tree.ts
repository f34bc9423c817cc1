/** A node of a syntax tree. It is plain data, so nothing has to be freed. Comments are left out. */
export class SyntaxNode {
  /** The named children. */
  readonly children: SyntaxNode[] = [];
  /** All the children, with keywords, operators and punctuation. */
  readonly tokens: SyntaxNode[] = [];

  constructor(
    private readonly source: string,
    /** The grammar's name for it. For a keyword or an operator, that is its text. */
    readonly type: string,
    /** The field of its parent that holds it. For the root, the file's extension. */
    public role: string | null,
    public parent: SyntaxNode | null,
    /** Offsets for `slice` on the text that was parsed. */
    readonly start: number,
    readonly end: number,
    /** Counted from 1. */
    readonly line: number,
    readonly endLine: number,
  ) {}

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get root(): SyntaxNode {
    return this.parent?.root ?? this;
  }

  field(role: string): SyntaxNode | undefined {
    return this.tokens.find((child) => child.role === role);
  }

  fields(role: string): SyntaxNode[] {
    return this.children.filter((child) => child.role === role);
  }

  /** Itself and the named nodes below it, in the order of the text, except where `enter` says no. */
  walk(enter: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    const pending: SyntaxNode[] = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      found.push(node);
      for (const child of node.children.toReversed()) if (enter(child)) pending.push(child);
    }
    return found;
  }

  /** The nodes of these types in `walk`. */
  all(...types: string[]): SyntaxNode[] {
    return this.walk().filter(({ type }) => types.includes(type));
  }

  /** Puts a new node around a run of its children. Only for `Language.regroup`. */
  enclose(run: SyntaxNode[], type: string): void {
    const [first, last] = [run[0], run.at(-1)];
    if (!first || !last) return;
    const { role, start, line } = first;
    const outer = new SyntaxNode(
      this.source,
      type,
      role,
      this,
      start,
      last.end,
      line,
      last.endLine,
    );
    for (const list of ['tokens', 'children'] as const) {
      const at = this[list].indexOf(first);
      outer[list].push(...this[list].splice(at, this[list].indexOf(last) - at + 1, outer));
    }
    for (const inner of outer.tokens) [inner.parent, inner.role] = [outer, null];
  }

  /** The nodes around it, the nearest first. */
  ancestors(): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    for (let node = this.parent; node; node = node.parent) found.push(node);
    return found;
  }
}
