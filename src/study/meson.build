sources += files(
  'case_key.cpp', 'study.cpp',
  'design/bound.cpp', 'design/compare.cpp', 'design/design.cpp', 'design/equal_cost.cpp',
  'output/findings.cpp', 'output/plots.cpp', 'output/publish.cpp', 'output/requests.cpp', 'output/sheet.cpp',
  'output/slices.cpp',
  'plan/expansion.cpp', 'plan/plan.cpp', 'plan/study_file.cpp',
  'running/case.cpp', 'running/cluster.cpp', 'running/runner.cpp',
  'store/encoding.cpp', 'store/folder.cpp', 'store/record.cpp',
)
toml = dependency('tomlplusplus', required: false)
if not toml.found()
  # It also works as headers alone, as conda-forge has it.
  cpp.has_header('toml++/toml.h', required: true)
endif
libraries += toml

open_mpi = dependency('ompi-c', required: get_option('mpi'), include_type: 'system')
if open_mpi.found()
  libraries += declare_dependency(compile_args: '-DLOADLINE_WITH_MPI', dependencies: open_mpi)
endif
