sources += files(
  'building.cpp', 'cables.cpp', 'catalogue.cpp', 'cluster.cpp', 'cost.cpp', 'failures.cpp', 'host_lists.cpp',
  'hosts.cpp', 'links.cpp', 'measures.cpp', 'names.cpp', 'reach.cpp', 'specs.cpp',
  'topology.cpp',
)
presets_template = files('presets.cpp.in')
sources += configure_file(
  input: presets_template,
  output: 'presets.cpp',
  configuration: {'module': 'topology', 'table': import('fs').read('../../topologies/presets.tsv')},
)
subdir('families')
subdir('formats')
