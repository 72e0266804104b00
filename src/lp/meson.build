sources += files(
  'certificate.cpp', 'columns.cpp', 'diagonal_steps.cpp', 'lbfgs.cpp', 'pdhg.cpp', 'polish.cpp',
  'program.cpp', 'smoothed.cpp', 'solve.cpp', 'symmetry.cpp',
)
clp = dependency('clp', include_type: 'system', required: get_option('clp'))
sources += clp.found() ? files('clp_run.cpp', 'simplex.cpp') : files('no_simplex.cpp')
libraries += clp
if clp.found()
  # CLP's inline functions call CoinUtils, and not every clp.pc lists that library.
  libraries += cpp.find_library('CoinUtils')
endif
