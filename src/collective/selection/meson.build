sources += files('algorithms.cpp', 'fit.cpp', 'headings.cpp', 'rules.cpp', 'select.cpp', 'store.cpp', 'timings.cpp')

open_mpi = dependency('ompi-c', required: get_option('mpi'))
measure_programs = []
if open_mpi.found()
  measure_programs += executable('loadline-measure', 'measure/main.cpp', dependencies: open_mpi, install: true)
endif
