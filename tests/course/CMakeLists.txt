synclab_test(test_settings SOURCES test_settings.c LIBRARIES synclab_course)
synclab_test(test_handout SOURCES test_handout.c LIBRARIES synclab_course NEEDS synclab)
synclab_add_test(released_course "${CMAKE_CURRENT_SOURCE_DIR}/test_released" $<TARGET_FILE:synclab>)
synclab_add_test(own_course "${CMAKE_CURRENT_SOURCE_DIR}/test_own_course" "${CMAKE_COMMAND}"
                 "${PROJECT_BINARY_DIR}" "${SYNCLAB_NVCC}")
synclab_slow(own_course)
