test_sources = files(
  'cost_test.cpp', 'deadlock_test.cpp', 'measure_test.cpp', 'output_buffer_test.cpp', 'router_test.cpp',
  'routings_test.cpp', 'shard_test.cpp', 'verdict_test.cpp',
)
