sources += files(
  'algorithms/catalogue.cpp',
  'algorithms/cost.cpp',
  'algorithms/dragonfly_plus.cpp',
  'algorithms/duato.cpp',
  'algorithms/hop_by_hop.cpp',
  'algorithms/min_adaptive.cpp',
  'algorithms/omniwar.cpp',
  'algorithms/par.cpp',
  'algorithms/quadrant.cpp',
  'algorithms/sst_ugal.cpp',
  'algorithms/ugal.cpp',
  'algorithms/ugal_l.cpp',
  'dag.cpp',
  'dimension_order.cpp',
  'escape.cpp',
  'grid_ports.cpp',
  'hierarchical.cpp',
  'k_shortest.cpp',
  'listed.cpp',
  'path_file.cpp',
  'path_sets.cpp',
  'paths.cpp',
  'rule.cpp',
  'shortest.cpp',
  'specs.cpp',
  'surviving.cpp',
  'valiant.cpp',
  'vc_plans.cpp',
)
if not for_browser
  sources += files('algorithms/cost_expression.cpp')
  libraries += dependency('muparser')
endif
subdir('forwarding')
