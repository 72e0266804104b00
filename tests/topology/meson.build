test_sources = files('cluster_test.cpp', 'contract_test.cpp', 'cost_test.cpp',
  'failures_test.cpp', 'families_test.cpp', 'specs_test.cpp')
