sources += files('formats.cpp', 'matrix_market.cpp', 'monitoring.cpp', 'resolve.cpp', 'tables.cpp', 'writers.cpp')
if not for_browser
  sources += files('sndlib.cpp')
endif
