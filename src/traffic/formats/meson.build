sources += files('formats.cpp', 'matrix_market.cpp', 'monitoring.cpp', 'resolve.cpp', 'sndlib.cpp', 'tables.cpp', 'writers.cpp')
