sources += files(
  'adjacency.cpp', 'anynet.cpp', 'assemble.cpp', 'attributes.cpp', 'booksim_config.cpp', 'drawing.cpp', 'edge_list.cpp',
  'formats.cpp', 'link_columns.cpp', 'list_rows.cpp', 'listing.cpp', 'ns3.cpp', 'property_graph.cpp',
  'roles.cpp', 'slurm.cpp', 'speed.cpp',
)
subdir('infiniband')
graphviz = dependency('libcgraph', required: get_option('graphviz'))
sources += files(graphviz.found() ? 'dot.cpp' : 'no_dot.cpp')
libraries += graphviz
if not for_browser
  sources += files('gml.cpp', 'graphml.cpp', 'writers.cpp')
  libraries += dependency('pugixml')
endif
