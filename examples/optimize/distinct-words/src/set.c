#include <stdlib.h>
#include <string.h>

#include "set.h"

struct node {
    struct node *next;
    char word[32];
};

static struct node *words;

int set_add(const char *word) {
    struct node **link = &words;
    for (; *link; link = &(*link)->next) {
        if (strcmp((*link)->word, word) == 0) return 0;
    }
    *link = calloc(1, sizeof **link);
    if (!*link) abort();
    strcpy((*link)->word, word);
    return 1;
}
