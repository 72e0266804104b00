test_sources = files(
  'corpus_test.cpp',
  'encoding_test.cpp',
  'fabrics_test.cpp',
  'hosts_test.cpp',
  'lists_test.cpp',
  'networks_test.cpp',
  'stated_test.cpp',
  'traffic_test.cpp',
  'writers_test.cpp',
  '../fuzz/targets.cpp',
)
if not graphviz.found()
  test_sources += files('no_graphviz_test.cpp')
endif
