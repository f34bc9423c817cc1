#include <stdio.h>

#include "set.h"

int main(void) {
    char word[32];
    long distinct = 0;
    while (scanf("%31s", word) == 1) distinct += set_add(word);
    printf("%ld\n", distinct);
    return 0;
}
