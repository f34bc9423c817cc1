import { type Static, Type } from '@sinclair/typebox';

/** What research asks the MCP servers. */
export interface Query {
  title: string;
  text: string;
  domain: string;
}

export const Passage = Type.Object({ source: Type.String(), text: Type.String() });
export type Passage = Static<typeof Passage>;

/** The address is safe to show: it holds no credential. */
const Asked = { server: Type.String(), address: Type.String() };

export const Consulted = Type.Union([
  Type.Object({ ...Asked, kind: Type.Literal('answered'), passages: Type.Array(Passage) }),
  Type.Object({ ...Asked, kind: Type.Literal('down'), detail: Type.String() }),
]);
export type Consulted = Static<typeof Consulted>;
