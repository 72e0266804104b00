sources += files('fabric.cpp', 'iblinkinfo.cpp', 'ibnetdiscover.cpp', 'subnet_list.cpp')
