test_sources = files('open_mpi_test.cpp', 'selection_test.cpp', 'timings_test.cpp')
if open_mpi.found()
  legal_calls = executable('legal-calls', 'legal_calls.cpp', dependencies: open_mpi, build_by_default: false)
  # Makes the MPI programs prerequisites of the test that runs them.
  test_sources += custom_target(
    'measure-is-built',
    input: measure_programs + [legal_calls],
    output: 'measure_is_built.hpp',
    command: ['touch', '@OUTPUT@'],
  )
endif
