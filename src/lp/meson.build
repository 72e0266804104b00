sources += files(
  'certificate.cpp', 'clp_run.cpp', 'first_order.cpp', 'columns.cpp', 'program.cpp', 'simplex.cpp', 'solve.cpp', 'symmetry.cpp',
)
libraries += dependency('clp', include_type: 'system')
