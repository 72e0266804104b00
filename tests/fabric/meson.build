test_sources = files('jobs_test.cpp', 'rates_test.cpp', 'routes_test.cpp', 'tables_test.cpp')
