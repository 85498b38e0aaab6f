// Calls the functions of library.swift. Its header is included on the command line.
#include <pthread.h>
#include <stdio.h>

enum { THREADS = 4 };

static double quadruple(double x) { return 4 * x; }

static void *work(void *result) {
    *(intptr_t *)result = sum_of_table(2000, quadruple);
    return NULL;
}

int main(void) {
    pthread_t threads[THREADS];
    intptr_t results[THREADS];
    int agreeing = 0;
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, work, &results[i]);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++) agreeing += results[i] == results[0];
    printf("%d threads agree on %ld\n", agreeing, (long)results[0]);

    const int8_t three = 3;
    bool was_positive = false;
    int negated = negate(&three, &was_positive);
    printf("%d %d\n", negated, was_positive);
    return 0;
}
