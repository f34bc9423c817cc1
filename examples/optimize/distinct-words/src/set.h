/* Adds a word to the set. Returns 1 if it is new, and 0 if it was there. */
int set_add(const char *word);
