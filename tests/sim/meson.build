test_sources = files('deadlock_test.cpp', 'measure_test.cpp', 'router_test.cpp', 'routings_test.cpp', 'shard_test.cpp')
