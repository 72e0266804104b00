test_sources = files('dumps_test.cpp', 'improve_placement_test.cpp', 'improve_routes_test.cpp', 'jobs_test.cpp', 'rates_test.cpp', 'routes_test.cpp', 'tables_test.cpp')
