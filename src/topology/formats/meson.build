sources += files(
  'adjacency.cpp', 'anynet.cpp', 'assemble.cpp', 'attributes.cpp', 'booksim_config.cpp', 'dot.cpp', 'drawing.cpp',
  'edge_list.cpp', 'formats.cpp', 'gml.cpp', 'graphml.cpp', 'ibnetdiscover.cpp', 'lexer.cpp', 'link_columns.cpp',
  'link_headings.cpp', 'list_ends.cpp', 'list_headers.cpp', 'list_rows.cpp', 'listing.cpp', 'multiline.cpp', 'ns3.cpp',
  'recognise.cpp', 'scaling.cpp', 'slurm.cpp', 'speed.cpp', 'structure.cpp', 'writers.cpp',
)
libraries += [dependency('pugixml'), dependency('libcgraph'), dependency('icu-uc')]
