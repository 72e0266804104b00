test_sources = files('gpu_test.cpp', 'plan_test.cpp', 'schedule_test.cpp', 'timing_test.cpp')
