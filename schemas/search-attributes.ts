/** The search attributes of a run's workflows, and the type that each is registered with. */
export const SEARCH_ATTRIBUTES = {
  CihRepo: 'Keyword',
  CihJob: 'Keyword',
  CihIteration: 'Int',
  CihStage: 'Keyword',
} as const;
