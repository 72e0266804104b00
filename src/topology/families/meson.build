sources += files(
  'clos.cpp', 'dragonfly.cpp', 'dragonfly_plus.cpp', 'family.cpp', 'fattree.cpp', 'field.cpp', 'global_links.cpp',
  'grid.cpp', 'jellyfish.cpp', 'leafspine.cpp', 'polarfly.cpp', 'slimfly.cpp',
)
