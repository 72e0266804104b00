sources += files('cut_off.cpp', 'demand.cpp', 'job_mix.cpp', 'placement.cpp', 'ports.cpp', 'ranges.cpp',
  'router_traffic.cpp', 'specs.cpp')
sources += configure_file(
  input: presets_template,
  output: 'presets.cpp',
  configuration: {'module': 'traffic', 'table': import('fs').read('../../patterns/presets.tsv')},
)
subdir('patterns')
subdir('formats')
