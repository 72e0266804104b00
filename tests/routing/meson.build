test_sources = files('contract_test.cpp', 'keys_test.cpp', 'path_sets_test.cpp', 'paths_test.cpp', '../../docs/examples/o1turn.cpp')
