sources += files(
  'bars.cpp', 'figure.cpp', 'front.cpp', 'histogram.cpp', 'marks.cpp', 'page.cpp', 'plot.cpp', 'scale.cpp', 'svg.cpp',
  'tags.cpp', 'words.cpp',
)
sources += configure_file(
  input: 'page_assets.cpp.in',
  output: 'page_assets.cpp',
  configuration: {'style': fs.read('page.css'), 'script': fs.read('page.js')},
)
