test_sources = files('bisection_test.cpp', 'explain_test.cpp', 'failures_and_links_test.cpp', 'oblivious_test.cpp', 'tutorial_test.cpp', 'worst_case_test.cpp')
