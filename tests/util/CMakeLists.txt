synclab_test(util_map SOURCES test_map.c)
synclab_test(util_formats SOURCES test_formats.c)
