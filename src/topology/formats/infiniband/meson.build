sources += files('addressing.cpp', 'fabric.cpp', 'iblinkinfo.cpp', 'ibnetdiscover.cpp', 'subnet_list.cpp', 'writer.cpp')
