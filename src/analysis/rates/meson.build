sources += files('filling.cpp', 'job_rates.cpp', 'job_runs.cpp', 'sender_rates.cpp')
