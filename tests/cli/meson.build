test_sources = files('examples_test.cpp', 'install_test.cpp', 'library_test.cpp', 'outputs_test.cpp', 'process_test.cpp', 'promises_test.cpp')
