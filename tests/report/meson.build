test_sources = files('charts_test.cpp', 'pages_test.cpp')
