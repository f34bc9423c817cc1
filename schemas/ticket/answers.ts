import { type Static, Type } from '@sinclair/typebox';

export const Research = Type.Object({
  findings: Type.String({ minLength: 1, description: 'Markdown, citing its sources' }),
  plan: Type.String({ minLength: 1, description: 'Markdown' }),
});
export type Research = Static<typeof Research>;
