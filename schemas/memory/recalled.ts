export interface MemoryQuery {
  domain?: string;
  files?: string[];
  text: string;
}

/** An entry of the corpus, cut to a size that fits a prompt. */
export interface Recalled {
  /** The entry's file, from the memory folder's own name down: `agent-memory/domains/…`. */
  path: string;
  title: string;
  summary: string;
  domain: string;
  issueUrl: string | null;
  /** Why it was chosen, in words. */
  reasons: string[];
  sections: { heading: string; text: string }[];
}
