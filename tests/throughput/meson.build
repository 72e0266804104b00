test_sources = files(
  'answers_test.cpp', 'command_test.cpp', 'dense_test.cpp', 'cheapest_paths_test.cpp', 'draw_test.cpp', 'kernels_test.cpp', 'problem_test.cpp',
  'properties_test.cpp', 'random_solves_test.cpp', 'reference.cpp', 'solvers_test.cpp',
)
