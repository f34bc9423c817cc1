import { type Static, Type } from '@sinclair/typebox';
import { OneOf, Texts } from '../parts.js';

export const Category = OneOf(['bug', 'feature', 'improvement']);
export type Category = Static<typeof Category>;

const Required = Type.String({ pattern: '\\S' });
const Optional = Type.Optional(Type.String());

/** The distiller's answer. What it leaves out is taken from the merged work itself. */
export const Distilled = Type.Object({
  problem: Required,
  solution: Required,
  root_cause: Optional,
  title: Optional,
  summary: Optional,
  category: Type.Optional(Category),
  domain: Optional,
  sub_domain: Optional,
  code_patterns: Type.Optional(Texts),
  design_choices: Type.Optional(Texts),
  testing: Optional,
  services: Type.Optional(Texts),
  tech_stack: Type.Optional(Texts),
});
export type Distilled = Static<typeof Distilled>;

export interface DistillerFacts {
  /** Null if the work names no issue. The text is empty if it could not be read. */
  issue: { number: number; title: string; body: string } | null;
  /** The pull requests or commits that resolved it, oldest first. */
  changes: { name: string; title: string; body: string; files: string[]; diff: string }[];
  /** The domains that the memory files its entries under. */
  domains: string[];
  /** Whether the repo allows no others. */
  domains_fixed: boolean;
}
