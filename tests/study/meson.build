test_sources = files('design_test.cpp', 'durability_test.cpp', 'figures_test.cpp', 'limits_test.cpp', 'runner_test.cpp', 'staleness_test.cpp', 'study_test.cpp')
