#include <stdio.h>

#include "rosenbrock.h"

int main(void) {
    const double point[] = {-1.0, 2.0};
    double gradient[2];
    double value = rosenbrock_with_gradient(point, gradient, 2);
    printf("value %g, gradient (%g, %g)\n", value, gradient[0], gradient[1]);
    return 0;
}
