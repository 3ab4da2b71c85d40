synclab_test(test_compile SOURCES test_compile.c LIBRARIES synclab_toolchain NEEDS synclab_stub)
synclab_test(test_projects SOURCES test_projects.c NEEDS synclab)
synclab_slow(test_projects)
