sources += files('bisection.cpp', 'halving.cpp')
