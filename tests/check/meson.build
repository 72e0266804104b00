test_sources = files('check_test.cpp', 'clusters_test.cpp')
