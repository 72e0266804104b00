test_sources = files('contract_test.cpp', 'jobs_test.cpp', 'patterns_test.cpp', 'ports_test.cpp')
