synclab_test(test_output SOURCES test_output.c LIBRARIES synclab_judge)
synclab_test(test_verify_parts SOURCES test_verify_parts.c LIBRARIES synclab_course)
synclab_test(test_authoring SOURCES test_authoring.c NEEDS synclab)
synclab_slow(test_authoring)
